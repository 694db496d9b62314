/* X25519 by the Montgomery ladder, as in section 5 of RFC 7748. */
#include "crypto_scalarmult.h"
#include "crypto_uint64.h"
#include "field.h"

int crypto_scalarmult(unsigned char *q, const unsigned char *n, const unsigned char *p) {
    const element x1 = decode(p), a24 = {{121665}};
    element x2 = {{1}}, z2 = {{0}}, x3 = x1, z3 = {{1}};
    for (int at = 254; at >= 0; at--) {
        /* The scalar is clamped: its top bit is set, and its lowest three are clear. */
        const uint64_t bit = at == 254 ? 1 : at < 3 ? 0 : n[at / 8] >> at % 8;
        const uint64_t mask = crypto_uint64_bottombit_mask(bit);
        swap_if(mask, &x2, &x3);
        swap_if(mask, &z2, &z3);
        const element a = add(x2, z2), b = sub(x2, z2), aa = mul(a, a), bb = mul(b, b);
        const element e = sub(aa, bb), da = mul(sub(x3, z3), a), cb = mul(add(x3, z3), b);
        const element sum = add(da, cb), difference = sub(da, cb);
        x3 = mul(sum, sum);
        z3 = mul(x1, mul(difference, difference));
        x2 = mul(aa, bb);
        z2 = mul(e, add(aa, mul(a24, e)));
        swap_if(mask, &x2, &x3);
        swap_if(mask, &z2, &z3);
    }
    encode(q, mul(x2, invert(z2)));
    return 0;
}

int crypto_scalarmult_base(unsigned char *q, const unsigned char *n) {
    static const unsigned char base[crypto_scalarmult_BYTES] = {9};
    return crypto_scalarmult(q, n, base);
}
