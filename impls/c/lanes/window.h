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

/* All ones where the digit stands for a multiple whose index has this bit. */
INLINE vec index_has(vec digit, int bit) {
    unsigned digits = 0;
    UNROLL for (int i = 0; i < MULTIPLES; i++) {
        digits |= i >> bit & 1 ? DIGITS_OF_MULTIPLE(i) : 0;
    }
    return vec_is_among(digit, digits);
}

/* One coordinate of each lane's multiple. All eight are read, and each choice rules out half. */
#define ONE_OF_2(p, c) gf_choose(index_has(digit, 0), (p)[0].c, (p)[1].c)
#define ONE_OF_4(p, c) gf_choose(index_has(digit, 1), ONE_OF_2(p, c), ONE_OF_2((p) + 2, c))
#define ONE_OF_8(p, c) gf_choose(index_has(digit, 2), ONE_OF_4(p, c), ONE_OF_4((p) + 4, c))

/* The point that each lane's digit stands for. */
INLINE point look_up(const table *t, vec digit, int affine) {
    const point *all = t->multiples;
    point r = {ONE_OF_8(all, x), ONE_OF_8(all, s), ONE_OF_8(all, z), ONE_OF_8(all, t)};
    if (ZERO_DIGITS) {
        r = point_choose(vec_is_among(digit, ZERO_DIGITS), r, point_neutral());
    }
    if (affine) {
        r.z = gf_one(), r.t = r.x;
    }
    r.s = gf_add_if(vec_is_among(digit, NEGATIVE_DIGITS), r.s, r.t);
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
