#include "roots.h"

/* Exchanges the bits under the mask with those that lie `distance` above them. */
ALWAYS_INLINE block exchange(block a, uint64_t mask, int distance) {
    block difference = (a ^ a >> distance) & mask;
    return a ^ difference ^ difference << distance;
}

/* Gathers the even bits of each word in its low half, and the odd bits in its high half. */
ALWAYS_INLINE block unshuffle(block a) {
    a = exchange(a, 0x2222222222222222, 1);
    a = exchange(a, 0x0c0c0c0c0c0c0c0c, 2);
    a = exchange(a, 0x00f000f000f000f0, 4);
    a = exchange(a, 0x0000ff000000ff00, 8);
    return exchange(a, 0x00000000ffff0000, 16);
}

/* A half is even^2 + z odd^2, and sqrt(z) = z^64 + z^32, so its root needs no reduction. Then
 * sqrt(u) = u + 1, which is the conjugate of u. */
void gf_sqrt(gf r, const gf a) {
    const uint64_t top = 0xffffffff00000000;
    block low = unshuffle(a[0]), high = unshuffle(a[1]);
    block even = (low & ~top) | high << 32, odd = low >> 32 | (high & top);
    gf root = {even ^ odd << 32, odd ^ odd >> 32};
    gf_conjugate(r, root);
}

/* H(c) = c + c^4 + c^16 + ... + c^(4^63) is linear, and H(c)^2 + H(c) = c + Tr(c). Entry [i][j] is
 * H(j z^(8i)). */
static block half_traces[16][256];

void gf_half_trace_init(void) {
    for (int bit = 0; bit < 128; bit++) {
        block power = {0, 0}, sum = {0, 0};
        power[bit / 64] = UINT64_C(1) << bit % 64;
        for (int i = 0; i < 64; i++) {
            sum ^= power;
            power = base_sqr_times(power, 2);
        }
        block *row = half_traces[bit / 8];
        for (int below = 0; below < 1 << bit % 8; below++) {
            row[below | 1 << bit % 8] = row[below] ^ sum;
        }
    }
}

ALWAYS_INLINE block half_trace_var(block c) {
    block sums[2] = {{0, 0}, {0, 0}};
    UNROLL for (int i = 0; i < 16; i++) {
        sums[i / 8] ^= half_traces[i][c[i / 8] >> 8 * (i % 8) & 255];
    }
    return sums[0] ^ sums[1];
}

/* In halves, r1^2 + r1 = c1 and r0^2 + r0 = c0 + c1 + r1. Of the two roots r1, one gives the second
 * equation trace 0. Adding 1 to its right side would add H(1) = 0 to r0. */
void gf_solve_quadratic_var(gf r, const gf c) {
    block c0 = gf_half(c, 0), c1 = gf_half(c, 1);
    block r1 = half_trace_var(c1);
    block right = c0 ^ c1 ^ r1;
    gf_from_halves(r, half_trace_var(right), r1 ^ (block){base_trace(right), 0});
}
