/* The fixed-window method, with a table and a string of digits in each lane. */
#ifndef LANES_WINDOW_H
#define LANES_WINDOW_H

#include <stdlib.h>

#include "digits.h"
#include "shift.h"

typedef struct {
    point multiples[MULTIPLES];
} table;

#if KOBLITZ
/* Makes alpha_2 P to alpha_8 P from P. Cost: 3 additions and 4 shifts; on k4-149, 5 and 2. */
OUTLINE void table_fill(table *t) {
    const point *plus = &t->multiples[0], minus = point_negated(*plus);
    for (const recipe *r = RECIPES; r < RECIPES + (MULTIPLES - 1); r++) {
        point *multiple = &t->multiples[r->digit - 1];
        const point *from = &t->multiples[abs(r->from) - 1];
        if (r->how == SHIFTED) {
            *multiple = r->from < 0 ? point_negated(*from) : *from;
            point_shift(multiple, 1);
        } else {
            point_add(multiple, from, r->how == PLUS_P ? plus : &minus);
            point_set_t(multiple);
        }
    }
}
#else
/* Makes 3 P, 5 P, ..., 15 P from P. Cost: a doubling and 7 additions. */
OUTLINE void table_fill(table *t) {
    point twice = t->multiples[0];
    point_shift(&twice, 1);
    for (int i = 1; i < MULTIPLES; i++) {
        point_add(&t->multiples[i], &t->multiples[i - 1], &twice);
        point_set_t(&t->multiples[i]);
    }
}
#endif

/* The most tables that share an inversion: those of 16 products. */
#define GROUP (16 / LANES)

/* Gives Z = 1 to every multiple in `count` <= GROUP tables. Cost: 5 M + 1 S for each. */
OUTLINE void tables_make_affine(table *tables, int count) {
    gf z[GROUP * MULTIPLES], inverses[GROUP * MULTIPLES];
    z[0] = tables[0].multiples[0].z;
    for (int i = 1; i < count * MULTIPLES; i++) {
        z[i] = tables[i / MULTIPLES].multiples[i % MULTIPLES].z;
    }
    gf_invert_all(inverses, z, count * MULTIPLES);
    for (int i = 0; i < count * MULTIPLES; i++) {
        point_make_affine(&tables[i / MULTIPLES].multiples[i % MULTIPLES], &inverses[i]);
    }
}

/* The multiple for each lane's digit, by a pass over the whole table. */
INLINE point look_up(const table *t, vec digit, int affine) {
    vec negative = vec_is_among(digit, NEGATIVE_DIGITS), zero = vec_is_among(digit, ZERO_DIGITS);
    point r = {0}, neutral = point_neutral();
    r.s = gf_add_if(zero, r.s, neutral.s);
    r.z = affine ? neutral.z : gf_add_if(zero, r.z, neutral.z);
    UNROLL for (int i = 0; i < MULTIPLES; i++) {
        vec wanted = vec_is_among(digit, DIGITS_OF_MULTIPLE(i));
        r.x = gf_add_if(wanted, r.x, t->multiples[i].x);
        r.s = gf_add_if(wanted, r.s, t->multiples[i].s);
        if (!affine) {
            r.z = gf_add_if(wanted, r.z, t->multiples[i].z);
            r.t = gf_add_if(wanted, r.t, t->multiples[i].t);
        }
    }
    r.t = affine ? r.x : r.t;
    r.s = gf_add_if(negative, r.s, r.t);
    return r;
}

/* A window takes a digit from each of PARTS strings, and each string has its own table. On GLS254
 * the second is for psi(P). On a Koblitz curve there is a second only with HALVED: it is for the
 * upper half of the digits, and saves half of the Frobenius maps. */
#if !defined(HALVED)
#define HALVED 0
#endif
#define PARTS (STRINGS + HALVED)
#define PART_DIGITS ((DIGITS + HALVED) / (1 + HALVED))

/* Makes the second table from the first, which with HALVED is affine. */
INLINE void table_for_second_part(table *second, const table *first) {
    for (int i = 0; i < MULTIPLES * (PARTS - 1); i++) {
        point *multiple = &second->multiples[i];
#if KOBLITZ
        multiple->x = first->multiples[i].x, multiple->s = first->multiples[i].s;
        coordinate_shift(&multiple->x, PART_DIGITS * DIGIT_PLACES);
        coordinate_shift(&multiple->s, PART_DIGITS * DIGIT_PLACES);
#else
        *multiple = point_psi(first->multiples[i]);
#endif
    }
}

/* The sum so far, moved up by a digit: from the scale 1 to the one that the next term asks for. */
INLINE point next_window(point sum) {
#if KOBLITZ
    sum = rescaled(frobenius(sum, DIGIT_PLACES));
    return with_t(PARTS == 2 ? rescaled(sum) : sum);
#else
    return double_psi(sum, DIGIT_PLACES);
#endif
}

/* r = what the first `count` digits of each lane stand for, by Horner's rule, without T. */
INLINE void window_multiply(point *r, const table *first, const digit_string digits[PARTS],
                            int count, int affine) {
    table second;
    table_for_second_part(&second, first);
    point sum = {0};
    for (int i = count - 1; i >= 0; i--) {
        point term = look_up(first, digit_at(&digits[0], i), affine);
#if PARTS == 2
        term = point_sum(term, look_up(&second, digit_at(&digits[1], i), affine), 2 * affine);
        sum = i == count - 1 ? term : point_sum(next_window(sum), with_t(term), 0);
#else
        sum = i == count - 1 ? unscaled(term) : point_sum(next_window(sum), term, affine);
#endif
    }
    *r = rescaled(sum);
}

static void window_init(void) {
    power_init();
    recode_init();
}

#endif
