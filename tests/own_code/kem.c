/* A KEM with no security, but with the shape of ML-KEM: the secret key ends in the public key, and
 * every function samples by rejection from that key's seed. */
#include "crypto_declassify.h"
#include "crypto_kem.h"
#include "randombytes.h"

#include <stdint.h>
#include <string.h>

#define N 4

struct public_key {
    uint64_t seed, b[N];
};

struct secret_key {
    uint64_t s[N];
    struct public_key public;
};

static void sample(uint64_t *a, uint64_t state) {
#ifdef DECLASSIFY
    crypto_declassify(&state, sizeof state);
#endif
    for (int i = 0; i < N;) {
        state = state * 6364136223846793005u + 1;
        if (state >> 56 == 0)
            a[i++] = state | 1;
    }
}

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    struct secret_key key;
    randombytes((unsigned char *)&key, sizeof key);
    sample(key.public.b, key.public.seed);
    for (int i = 0; i < N; i++)
        key.public.b[i] *= key.s[i];
    /* keypair */
    memcpy(pk, &key.public, sizeof key.public);
    memcpy(sk, &key, sizeof key);
    return 0;
}

int crypto_kem_enc(unsigned char *ct, unsigned char *shared, const unsigned char *pk) {
    struct public_key key;
    uint64_t a[N], r[N];
    memcpy(&key, pk, sizeof key);
    randombytes((unsigned char *)r, sizeof r);
    sample(a, key.seed);
    for (int i = 0; i < N; i++) {
        key.b[i] = key.b[i] * r[i] + a[i];
        r[i] *= a[i];
    }
    memcpy(ct, r, sizeof r);
    memcpy(shared, key.b, sizeof key.b);
    return 0;
}

int crypto_kem_dec(unsigned char *shared, const unsigned char *ct, const unsigned char *sk) {
    struct secret_key key;
    uint64_t a[N], c[N];
    memcpy(&key, sk, sizeof key);
    memcpy(c, ct, sizeof c);
    sample(a, key.public.seed);
    /* dec */
    for (int i = 0; i < N; i++)
        a[i] += c[i] * key.s[i];
    memcpy(shared, a, sizeof a);
    return 0;
}
