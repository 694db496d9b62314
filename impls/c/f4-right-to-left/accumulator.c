#include "accumulator.h"

/* The doubling of Oliveira, López, Aranha and Rodríguez-Henríquez (CHES 2013), with
 * T = L^2 + L Z + a Z^2:
 *
 *   X2 = T^2,    Z2 = T Z^2,    L2 = (X Z)^2 + X2 + T L Z + Z2.
 *
 * Cost: 4M + 4S. r and p do not overlap. */
static void lambda_double(lambda_point *r, const lambda_point *p) {
    gf lz, xz, zz, azz, t;
    gf_mul(lz, p->l, p->z);
    gf_mul(xz, p->x, p->z);
    gf_sqr(zz, p->z);
    gf_sqr(t, p->l);
    curve_mul_a(azz, zz);
    gf_add(t, t, lz);
    gf_add(t, t, azz);

    gf_sqr(r->l, xz);
    gf_sqr(r->x, t);
    gf_mul(r->z, t, zz);
    gf_mul(t, t, lz);
    gf_add(r->l, r->l, r->x);
    gf_add(r->l, r->l, r->z);
    gf_add(r->l, r->l, t);
}

static void accumulator_copy_if(ct_mask mask, accumulator *r, const accumulator *q) {
    lambda_copy_if(mask, &r->point, &q->point);
    r->empty ^= mask & (r->empty ^ q->empty);
}

/* Every case is computed, and masks keep the one that applies. Cost: 15M + 6S. */
void accumulator_add(accumulator *r, int32_t sign, const accumulator *q) {
    accumulator term = *q, sum;
    lambda_point twice;
    lambda_negate_point_if(ct_is_negative(sign), &term.point);
    lambda_add(&sum.point, &r->point, &term.point);
    lambda_double(&twice, &r->point);

    ct_mask equal = gf_is_zero(sum.point.x);
    sum.empty = gf_is_zero(sum.point.z) & ~equal;
    lambda_copy_if(equal, &sum.point, &twice);
    accumulator_copy_if(r->empty, &sum, &term);
    accumulator_copy_if(~term.empty, r, &sum);
}

void accumulator_add_distinct(accumulator *r, const lambda_affine *q) {
    lambda_point alone;
    lambda_from_affine(&alone, q);
    lambda_add_mixed(&r->point, &r->point, q);
    lambda_copy_if(r->empty, &r->point, &alone);
    r->empty = 0;
}

void accumulator_load(accumulator *r, const accumulator *table, uint32_t count, uint32_t index) {
    block_pair sum[ACCUMULATOR_PAIRS] = {{0}};
    for (uint32_t i = 0; i < count; i++) {
        ct_mask wanted = ct_equal(i, index);
        UNROLL for (int j = 0; j < ACCUMULATOR_PAIRS; j++) {
            sum[j] ^= table[i].pairs[j] & wanted;
        }
    }
    UNROLL for (int j = 0; j < ACCUMULATOR_PAIRS; j++) {
        r->pairs[j] = sum[j];
    }
}

void accumulator_store(accumulator *table, uint32_t count, uint32_t index, const accumulator *old,
                       const accumulator *q) {
    block_pair change[ACCUMULATOR_PAIRS];
    UNROLL for (int j = 0; j < ACCUMULATOR_PAIRS; j++) {
        change[j] = old->pairs[j] ^ q->pairs[j];
    }
    for (uint32_t i = 0; i < count; i++) {
        ct_mask wanted = ct_equal(i, index);
        UNROLL for (int j = 0; j < ACCUMULATOR_PAIRS; j++) {
            table[i].pairs[j] ^= change[j] & wanted;
        }
    }
}
