/* The system's OpenSSL, doing the work of one operation of `openssl speed ecdhk283`: a point
 * multiplication and a conversion to affine coordinates, on a group that is already set up. */
#include <ladderboard.h>
#include <openssl/bn.h>
#include <openssl/crypto.h>
#include <openssl/ec.h>
#include <openssl/obj_mac.h>

#if defined(LB_CURVE_K283)
#define CURVE_NID NID_sect283k1
#else
#error "The OpenSSL baseline covers K-283 only."
#endif

static EC_GROUP *group;
static EC_POINT *point, *product;
static BIGNUM *scalar, *x, *y;
static BN_CTX *context;

int lb_init(void) {
    /* The machine's configuration file must not decide the figure, and the sandbox hides it. */
    if (!OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL)) {
        return 1;
    }
    group = EC_GROUP_new_by_curve_name(CURVE_NID);
    point = EC_POINT_new(group);
    product = EC_POINT_new(group);
    scalar = BN_new();
    x = BN_new();
    y = BN_new();
    context = BN_CTX_new();
    if (!(group && point && product && scalar && x && y && context)) {
        return 1;
    }
    BN_set_flags(scalar, BN_FLG_CONSTTIME); /* As OpenSSL marks its own private keys. */

    /* The ladder blinds its coordinates, so the first product also seeds a random generator. */
    return !EC_POINT_mul(group, product, NULL, EC_GROUP_get0_generator(group), BN_value_one(),
                         context);
}

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    const int size = LB_ELEMENT_BYTES;
    int ok = BN_bin2bn(k, LB_SCALAR_BYTES, scalar) && BN_bin2bn(p, size, x) &&
             BN_bin2bn(p + size, size, y) &&
             EC_POINT_set_affine_coordinates(group, point, x, y, context) &&
             EC_POINT_mul(group, product, NULL, point, scalar, context) &&
             EC_POINT_get_affine_coordinates(group, product, x, y, context) &&
             BN_bn2binpad(x, out, size) == size && BN_bn2binpad(y, out + size, size) == size;
    return !ok;
}
