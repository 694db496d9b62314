/* The countermeasure of section 2.1: kP = (k + c)P - cP, for a small c chosen at random from those
 * that make the multiplier of line 18 least. The chains' lengths and operands still depend on k.
 *
 * A chain gives x alone, and to subtract cP from that takes the sum (k + 2c)P as well. So there are
 * two chains, and c is judged by the larger of their multipliers. */
#include <ladderboard.h>

#include "chain.h"

enum { MOST_C = 6 };

/* plans[i] = the chain of k + i = (k1 + i) + k2 lambda, for each i that is some c or 2c. */
static void plan_offsets_var(chain *plans, integer k1, integer k2) {
    for (int i = 1; i <= 2 * MOST_C; i++) {
        if (i <= MOST_C || i % 2 == 0) {
            integer minus_i = integer_sub(INTEGER_ZERO, (integer){i, 0});
            chain_plan_var(&plans[i], integer_sub(k1, minus_i), k2);
        }
    }
}

/* Returns c. Lots are drawn among those that are equally good. */
static int choose_var(const chain *plans) {
    uint8_t lots[MOST_C + 1];
    lb_random(lots, sizeof lots);

    int best = 0;
    integer least = INTEGER_ZERO;
    for (int c = 1; c <= MOST_C; c++) {
        integer first = chain_multiplier(&plans[c]), second = chain_multiplier(&plans[2 * c]);
        if (integer_is_zero(second)) {
            continue; /* (k + 2c)P is infinity, which cannot serve as a difference. */
        }
        integer larger = integer_select(integer_less(first, second), second, first);
        if (!best || integer_less(larger, least) ||
            (!integer_less(least, larger) && lots[c] < lots[best])) {
            best = c;
            least = larger;
        }
    }
    return best;
}

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    integer halves[2];
    integer_decompose(halves, k);

    chain plans[2 * MOST_C + 1];
    plan_offsets_var(plans, halves[0], halves[1]);
    int c = choose_var(plans);

    registers start;
    stam_start(&start, p, 0);
    x_point offset = start.u, product, sum;
    chain_multiply_var(&offset, (integer){c, 0});
    chain_run_var(&product, &plans[c], p);
    chain_run_var(&sum, &plans[2 * c], p);

    stam_step(&offset, &product, &sum);
    stam_encode(out, &product);
    return 0;
}
