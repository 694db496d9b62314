/* Algorithm 6: the four-core ladder. Each core takes one part of one half-scalar, and splits the
 * scalar for itself, so that it can start at once. */
#include <ladderboard.h>

#include "field/gls/roots.h"
#include "parts.h"
#include "team.h"

static void work(ld_point *q, int core, const uint8_t *k, const affine_point *p) {
    glv_half halves[2];
    glv_decompose(halves, k, SPLIT);
    if (core < 2) {
        double_and_add(q, &halves[core], p);
    } else {
        halvings table;
        precompute_halvings_var(&table, p);
        halve_and_add(q, &halves[core - 2], &table);
    }
}

int lb_init(void) {
    gf_half_trace_init();
    return team_start(work, 4);
}

/* Q = Q0 + Q2 + psi(Q1 + Q3) */
int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    ld_point q[4];
    team_run(q, k, p);
    gls_add(&q[0], &q[0], &q[2]);
    gls_add(&q[1], &q[1], &q[3]);
    gls_add_psi(&q[0], &q[0], &q[1]);
    encode_product(out, &q[0]);
    return 0;
}
