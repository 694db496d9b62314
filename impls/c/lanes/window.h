/* The fixed-window method, with a table and a string of digits in each lane. */
#ifndef LANES_WINDOW_H
#define LANES_WINDOW_H

#include <stdlib.h>

#include "digits.h"
#include "shift.h"

/* multiples[u - 1] is that of the digit u. */
typedef struct {
    point multiples[MULTIPLES];
} table;

/* Makes the other multiples from the first. Cost: 3 additions and 4 shifts; on k4-149, 5 and 2. */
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
    vec negative = vec_is_among(digit, 0xff00), zero = vec_is_among(digit, 1);
    point r = {0}, neutral = point_neutral();
    r.s = gf_add_if(zero, r.s, neutral.s);
    r.z = affine ? neutral.z : gf_add_if(zero, r.z, neutral.z);
    UNROLL for (int i = 0; i < MULTIPLES; i++) {
        vec wanted = vec_is_among(digit, 2 << i | 0x8000 >> i);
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

#if KOBLITZ

/* The multiple for digit i. */
INLINE point window_term(const table *t, const lane_digits *digits, int i, int affine) {
    return look_up(t, digit_at(digits, 0, i), affine);
}

#else

/* The multiple for digit i of both parts, at the scale 1 and without T. */
INLINE point both_parts(const table *t, const lane_digits *digits, int i, int affine) {
    point first = look_up(t, digit_at(digits, 0, i), affine);
    return point_sum(first, point_psi(look_up(t, digit_at(digits, 1, i), affine)), 2 * affine);
}

INLINE point window_term(const table *t, const lane_digits *digits, int i, int affine) {
    return with_t(rescaled(both_parts(t, digits, i, affine)));
}

#endif

/* Adds the term to r, and leaves out T. At the start r is ignored. */
INLINE void window_add(point *r, const table *t, const lane_digits *digits, int i, int affine,
                       int start) {
    point term = window_term(t, digits, i, affine);
    if (!start) {
        term = rescaled(point_sum(*r, term, affine && KOBLITZ));
    }
    r->x = term.x, r->s = term.s, r->z = term.z;
}

/* r = what the first `count` digits of each lane stand for, by Horner's rule, without T. */
INLINE void window_multiply(point *r, const table *t, const lane_digits *digits, int count,
                            int affine) {
#if KOBLITZ
    for (int i = count - 1; i >= 0; i--) {
        window_add(r, t, digits, i, affine, i == count - 1);
        if (i > 0) {
            point_shift(r, DIGIT_PLACES);
        }
    }
#else
    /* The scales b and 1 meet in each addition, so the loop never rescales. */
    point sum = {0};
    for (int i = count - 1; i >= 0; i--) {
        point term = both_parts(t, digits, i, affine);
        sum = i == count - 1 ? term : point_sum(double_psi(sum, DIGIT_PLACES), with_t(term), 0);
    }
    *r = rescaled(sum);
#endif
}

/* Sums the lanes of p into the first, each shifted by `places` more than the one before. */
INLINE void lanes_sum(point *p, int places) {
    UNROLL for (int distance = 1; distance < LANES; distance *= 2) {
        point upper;
        point_exchange(&upper, p, distance);
        point_set_t(p);
        if (places > 0) {
            point_shift(&upper, distance * places);
        } else {
            upper.t = gf_exchange(p->t, distance);
        }
        point_add(p, p, &upper);
    }
}

static void window_init(void) {
    power_init();
    recode_init();
}

#endif
