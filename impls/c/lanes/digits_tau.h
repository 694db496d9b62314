/* On a Koblitz curve, r0 + r1 tau is written in base theta, the power of tau whose norm is 16. Part
 * of digits.h.
 *
 * Z[tau] modulo theta is the integers modulo 16, and the digit u stands for a small element alpha_u
 * with that residue. A step takes r to (r - alpha_u)/theta, so i steps leave at most
 * |r|/4^i + max|alpha|/3. Trying every element that small shows that DIGITS steps leave 0. */
#define STRINGS 1

/* a + b tau, in each lane. */
typedef struct {
    signed_vec a, b;
} ztau;

#define ZTAU(a, b) ((ztau){(signed_vec){0} + (a), (signed_vec){0} + (b)})

#if TAU_NORM == 2
#define TAU_RESIDUE 10
#define THETA_CONJUGATE ZTAU(-1, -3)
static const recipe RECIPES[MULTIPLES - 1] = {
    {6, -1, SHIFTED}, {4, -6, SHIFTED}, {7, 6, PLUS_P},  {5, 4, PLUS_P},
    {3, 4, MINUS_P},  {8, 4, SHIFTED},  {2, 5, SHIFTED},
};
#else
#define TAU_RESIDUE 12
#define THETA_CONJUGATE ZTAU(-3, 1)
static const recipe RECIPES[MULTIPLES - 1] = {
    {2, 1, PLUS_P},  {4, -1, SHIFTED}, {8, -2, SHIFTED}, {5, 4, PLUS_P},
    {3, 4, MINUS_P}, {7, 8, MINUS_P},  {6, 5, PLUS_P},
};
#endif

INLINE ztau ztau_mul(ztau x, ztau y) {
    return (ztau){x.a * y.a - x.b * (TAU_NORM * y.b), x.a * y.b + x.b * (y.a - y.b)};
}

/* Each coordinate of alpha_u/theta, rounded down: four bits for each u, from the top. A shift reads
 * them, so no address depends on a digit. */
static vec quotients_a, quotients_b;

static void recode_init(void) {
    ztau alphas[MULTIPLES + 1] = {ZTAU(0, 0), ZTAU(1, 0)};
    for (const recipe *r = RECIPES; r < RECIPES + (MULTIPLES - 1); r++) {
        ztau from = r->from < 0 ? ztau_mul(alphas[-r->from], ZTAU(-1, 0)) : alphas[r->from];
        alphas[r->digit] = r->how == SHIFTED ? ztau_mul(from, ZTAU(0, 1))
                                             : (ztau){from.a + (r->how == PLUS_P ? 1 : -1), from.b};
    }
    for (int u = 0; u < 16; u++) {
        ztau alpha = u < 8 ? alphas[u] : ztau_mul(alphas[16 - u], ZTAU(-1, 0));
        ztau scaled = ztau_mul(alpha, THETA_CONJUGATE);
        quotients_a = quotients_a << 4 | (vec)(scaled.a >> 4 & 15);
        quotients_b = quotients_b << 4 | (vec)(scaled.b >> 4 & 15);
    }
}

/* Takes eight digits out of r. Both r/theta and alpha_u/theta lose the same fraction. */
INLINE vec eight_digits(ztau *r) {
    vec digits = {0};
    UNROLL for (int i = 0; i < 8; i++) {
        vec u = (vec)(r->a + TAU_RESIDUE * r->b) & 15;
        ztau scaled = ztau_mul(*r, THETA_CONJUGATE);
        r->a = (scaled.a >> 4) - ((signed_vec)(quotients_a << 4 * u) >> 60);
        r->b = (scaled.b >> 4) - ((signed_vec)(quotients_b << 4 * u) >> 60);
        digits |= u << 4 * i;
    }
    return digits;
}

/* r is held in 32-bit limbs, of which the last is signed. Eight digits depend on the lowest limb
 * alone, and dividing the others by theta^8 is multiplying them by its conjugate, a limb lower. */
OUTLINE void recode(digit_string strings[STRINGS], const split_scalars *k) {
    enum { LIMBS = 5 };
    ztau limbs[LIMBS], factor = THETA_CONJUGATE;
    UNROLL for (int i = 0; i < LIMBS; i++) {
        uint64_t kept = i < LIMBS - 1 ? UINT32_MAX : UINT64_MAX;
        limbs[i].a = (signed_vec)(k->r[0][i / 2] >> i % 2 * 32 & kept);
        limbs[i].b = (signed_vec)(k->r[1][i / 2] >> i % 2 * 32 & kept);
    }
    UNROLL for (int i = 0; i < 3; i++) {
        factor = ztau_mul(factor, factor);
    }

    *strings = (digit_string){0};
    for (int done = 0; done < DIGITS; done += 8) {
        ztau carry = limbs[0];
        strings->words[done / 16] |= eight_digits(&carry) << done % 16 * 4;
        UNROLL for (int i = 1; i < LIMBS; i++) {
            ztau sum = ztau_mul(limbs[i], factor);
            sum.a += carry.a, sum.b += carry.b;
            limbs[i - 1] = (ztau){sum.a & UINT32_MAX, sum.b & UINT32_MAX};
            carry = (ztau){sum.a >> 32, sum.b >> 32};
        }
        limbs[LIMBS - 1] = carry;
    }
}
