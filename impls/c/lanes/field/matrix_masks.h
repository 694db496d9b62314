/* A linear map as the images of the powers of z, summed under masks. Part of power.h. */
#define MATRICES 2

typedef struct {
    uint64_t images[MATRIX_BITS][GF_WORDS];
} matrix;

/* Makes z^from go to the first word of `image`. */
static inline void matrix_set(matrix *m, int from, const gf *image) {
    for (int j = 0; j < GF_WORDS; j++) {
        m->images[from][j] = image->w[j][0];
    }
}

/* Cost: 64 n^2 ANDs and as many XORs for n words. */
OUTLINE void matrix_apply(gf *a, const matrix *m) {
    gf sum = {0};
    for (int i = 0; i < GF_WORDS; i++) {
        const int bits = i < GF_WORDS - 1 ? 64 : MATRIX_BITS - 64 * i;
        vec rest = a->w[i] << (64 - bits);
        _Pragma("GCC unroll 4") for (int bit = bits - 1; bit >= 0; bit--) {
            vec mask = vec_opaque((vec)((signed_vec)rest < 0));
            rest += rest;
            UNROLL for (int j = 0; j < GF_WORDS; j++) {
                sum.w[j] ^= mask & m->images[64 * i + bit][j];
            }
        }
    }
    *a = sum;
}
