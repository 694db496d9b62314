/* The work of OpenSSL's ECDH on P-256: a product, and its affine x. All numbers are big-endian. */
#include <ladderboard.h>
#include <openssl/ec.h>
#include <openssl/obj_mac.h>

#define BYTES 32

static EC_GROUP *curve;
static EC_POINT *point, *product;
static BIGNUM *k, *x, *y;
static BN_CTX *scratch;

int lb_init(void) {
    if (!OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL))
        return 1;
    curve = EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1);
    point = EC_POINT_new(curve), product = EC_POINT_new(curve);
    k = BN_new(), x = BN_new(), y = BN_new(), scratch = BN_CTX_new();
    if (!(point && product && k && x && y && scratch))
        return 1;
    BN_set_flags(k, BN_FLG_CONSTTIME);
    return 0;
}

/* Random bytes are no point, so they become a multiple of the generator. */
int lb_prepare(uint8_t *secret, uint8_t *public_input, int group) {
    (void)secret, (void)group;
    return !(BN_bin2bn(public_input, BYTES, k) &&
             EC_POINT_mul(curve, point, k, NULL, NULL, scratch) &&
             EC_POINT_get_affine_coordinates(curve, point, x, y, scratch) &&
             BN_bn2binpad(x, public_input, BYTES) == BYTES &&
             BN_bn2binpad(y, public_input + BYTES, BYTES) == BYTES);
}

int lb_custom(uint8_t *out, const uint8_t *secret, const uint8_t *public_input) {
    return !(BN_bin2bn(secret, BYTES, k) && BN_bin2bn(public_input, BYTES, x) &&
             BN_bin2bn(public_input + BYTES, BYTES, y) &&
             EC_POINT_set_affine_coordinates(curve, point, x, y, scratch) &&
             EC_POINT_mul(curve, product, NULL, point, k, scratch) &&
             EC_POINT_get_affine_coordinates(curve, product, x, NULL, scratch) &&
             BN_bn2binpad(x, out, BYTES) == BYTES);
}
