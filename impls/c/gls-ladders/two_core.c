/* The two-core ladder of section 3.3. Each core takes its part of both half-scalars, and splits the
 * scalar for itself, so that it can start at once. */
#include <ladderboard.h>

#include "field/gls/roots.h"
#include "parts.h"
#include "team.h"

static void doubling_core(ld_point *r, const uint8_t *k, const affine_point *p) {
    glv_half halves[2];
    ld_point second;
    glv_decompose(halves, k, SPLIT);
    double_and_add(r, &halves[0], p);
    double_and_add(&second, &halves[1], p);
    gls_add_psi(r, r, &second);
}

static void halving_core(ld_point *r, const uint8_t *k, const affine_point *p) {
    halvings table;
    precompute_halvings_var(&table, p);
    halve_and_add_both(r, k, &table);
}

static void work(ld_point *q, int core, const uint8_t *k, const affine_point *p) {
    (core == 0 ? doubling_core : halving_core)(q, k, p);
}

int lb_init(void) {
    gf_half_trace_init();
    return team_start(work, 2);
}

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    ld_point q[2];
    team_run(q, k, p);
    gls_add(&q[0], &q[0], &q[1]);
    encode_product(out, &q[0]);
    return 0;
}
