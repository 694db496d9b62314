/* Algorithm 2 of Oliveira, López, Cervantes-Vázquez and Rodríguez-Henríquez, "Koblitz curves over
 * quadratic fields", J. Cryptology: right-to-left tau-and-add. */
#include <ladderboard.h>

#include "koblitz-regular/recode.h"

#include "accumulator.h"

/* Step i adds ±t P to s P, where t = tau^((w-1) i) and s is a signed sum of lower such powers. As
 * these all differ, s ± t is not 0 in Z[tau], and its norm is below 12 times that of t. While that
 * is below n, delta does not divide s ± t, so the two points are neither equal nor opposite. */
#define DISTINCT_STEPS ((CURVE_ORDER_BITS - 5) / REGULAR_STEP_BITS + 1)

/* q = q + sign p, for any q and a sign of -1, 0 or 1. */
static void add_affine(accumulator *q, int32_t sign, const lambda_affine *p) {
    accumulator term = {.empty = ~ct_is_odd((uint32_t)sign)};
    lambda_from_affine(&term.point, p);
    accumulator_add(q, sign, &term);
}

/* r = the sum of alpha_u q[u/2], with two additions for each u > 1. It overwrites q.
 *
 * alpha_u Q = alpha_from Q + sign tau^power(Q). Taking the digits backwards, each Q so moves into
 * an earlier accumulator. Horner's rule then sums the terms that were left behind. */
static void combine(accumulator *r, accumulator q[DIGIT_COUNT]) {
    const digit *list = digit_list_w(DIGIT_WIDTH);
    for (int i = DIGIT_COUNT - 1; i > 0; i--) {
        accumulator_add(&q[digit_index(list[i].from)], list[i].from, &q[digit_index(list[i].u)]);
    }

    int started = 0; /* Follows the list alone, and saves an addition to infinity. */
    for (int power = DIGIT_MAX_POWER; power >= 0; power--) {
        if (started) {
            lambda_frobenius(&r->point, &r->point, 1);
        }
        for (int i = 0; i < DIGIT_COUNT; i++) {
            const accumulator *term = &q[digit_index(list[i].u)];
            if (list[i].power == power && started) {
                accumulator_add(r, list[i].sign, term);
            } else if (list[i].power == power) {
                *r = *term;
                lambda_negate_point_if(ct_is_negative(list[i].sign), &r->point);
                started = 1;
            }
        }
    }
}

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    /* Line 1. The digits are found as they are used, so that the processor overlaps the two. */
    ztau rho;
    int32_t steps[2];
    ztau_partmod(&rho, k);
    regular_make_odd(steps, &rho);

    affine_point point;
    lambda_point projective;
    lambda_affine base;
    affine_decode(&point, p);
    lambda_from_xy(&projective, &point);
    lambda_to_affine(&base, &projective, 1);

    /* Line 2. */
    accumulator table[DIGIT_COUNT], q;
    for (int i = 0; i < DIGIT_COUNT; i++) {
        table[i] = (accumulator){.empty = ~(ct_mask)0};
    }

    /* Lines 3-8. */
    lambda_affine power = base;
    for (int i = 0; i <= REGULAR_STEPS; i++) {
        lambda_affine term = power;
        int32_t u = regular_next_digit(&rho, i);
        uint32_t index = digit_index(u);
        lambda_negate_if(ct_is_negative(u), &term);
        lambda_frobenius_affine(&power, &power, DIGIT_WIDTH - 1);
        accumulator_load(&q, table, DIGIT_COUNT, index);
        accumulator old = q;
        if (i < DISTINCT_STEPS) {
            accumulator_add_distinct(&q, &term);
        } else {
            add_affine(&q, 1, &term);
        }
        accumulator_store(table, DIGIT_COUNT, index, &old, &q);
    }

    /* Lines 9-10, and then what made rho odd is taken away. */
    combine(&q, table);
    add_affine(&q, -steps[0], &base);
    lambda_frobenius_affine(&base, &base, 1);
    add_affine(&q, -steps[1], &base);

    lambda_to_xy(&point, &q.point);
    affine_encode(out, &point);
    return 0;
}
