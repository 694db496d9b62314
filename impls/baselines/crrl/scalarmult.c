/* The crrl crate's GLS254, which lib.rs wraps. */
#include <ladderboard.h>

#if !defined(LB_CURVE_GLS254)
#error "The crrl baseline needs gls254, and this curve is another."
#endif

int crrl_multiply(uint8_t *out, const uint8_t *k, const uint8_t *p, size_t count,
                  size_t dimensions);

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    return crrl_multiply(out, k, p, 1, DIMENSIONS);
}

int lb_scalarmult_batch(uint8_t *out, const uint8_t *k, const uint8_t *p, size_t count) {
    return crrl_multiply(out, k, p, count, DIMENSIONS);
}
