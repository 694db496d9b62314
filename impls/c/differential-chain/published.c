/* kP = k1 P + k2 psi(P) by Algorithm 2. It leaks its scalar. */
#include <ladderboard.h>

#include "chain.h"

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    integer halves[2];
    integer_decompose(halves, k);

    chain plan;
    chain_plan_var(&plan, halves[0], halves[1]);

    x_point product;
    chain_run_var(&product, &plan, p);
    stam_encode(out, &product);
    return 0;
}
