/* The system's OpenSSL, doing the work of one operation of `openssl speed ecdhk283`: a point
 * multiplication and a conversion to affine coordinates, on a group that is already set up. */
#include <ladderboard.h>
#include <openssl/bn.h>
#include <openssl/crypto.h>
#include <openssl/ec.h>
#include <openssl/obj_mac.h>

#if defined(LB_CURVE_K163)
#define CURVE_NID NID_sect163k1
#elif defined(LB_CURVE_K233)
#define CURVE_NID NID_sect233k1
#elif defined(LB_CURVE_K283)
#define CURVE_NID NID_sect283k1
#elif defined(LB_CURVE_K409)
#define CURVE_NID NID_sect409k1
#elif defined(LB_CURVE_K571)
#define CURVE_NID NID_sect571k1
#elif defined(LB_CURVE_B163)
#define CURVE_NID NID_sect163r2
#elif defined(LB_CURVE_B233)
#define CURVE_NID NID_sect233r1
#elif defined(LB_CURVE_B283)
#define CURVE_NID NID_sect283r1
#elif defined(LB_CURVE_B409)
#define CURVE_NID NID_sect409r1
#elif defined(LB_CURVE_B571)
#define CURVE_NID NID_sect571r1
#else
#error "The OpenSSL baseline needs one of NIST's ten curves, and this curve is not one."
#endif

static EC_GROUP *group;
static EC_POINT *point, *product;
static BIGNUM *scalar, *base_scalar, *x, *y;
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
    base_scalar = BN_new();
    x = BN_new();
    y = BN_new();
    context = BN_CTX_new();
    if (!(group && point && product && scalar && base_scalar && x && y && context)) {
        return 1;
    }
    BN_set_flags(scalar, BN_FLG_CONSTTIME); /* As OpenSSL marks its own private keys. */
    BN_set_flags(base_scalar, BN_FLG_CONSTTIME);

    /* The ladder blinds its coordinates, so the first product also seeds a random generator. */
    return !EC_POINT_mul(group, product, NULL, EC_GROUP_get0_generator(group), BN_value_one(),
                         context);
}

static int read_point(const uint8_t *p) {
    return BN_bin2bn(p, LB_ELEMENT_BYTES, x) &&
           BN_bin2bn(p + LB_ELEMENT_BYTES, LB_ELEMENT_BYTES, y) &&
           EC_POINT_set_affine_coordinates(group, point, x, y, context);
}

static int write_product(uint8_t *out) {
    const int size = LB_ELEMENT_BYTES;
    return EC_POINT_get_affine_coordinates(group, product, x, y, context) &&
           BN_bn2binpad(x, out, size) == size && BN_bn2binpad(y, out + size, size) == size;
}

int lb_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *p) {
    int ok = BN_bin2bn(k, LB_SCALAR_BYTES, scalar) && read_point(p) &&
             EC_POINT_mul(group, product, NULL, point, scalar, context) && write_product(out);
    return !ok;
}

/* These are the calls that OpenSSL's own key generation and ECDSA verification make. Neither uses
 * EC_GROUP_precompute_mult, which is deprecated. */
#if defined(WITH_GENERATOR)
int lb_scalarmult_base(uint8_t *out, const uint8_t *k) {
    int ok = BN_bin2bn(k, LB_SCALAR_BYTES, base_scalar) &&
             EC_POINT_mul(group, product, base_scalar, NULL, NULL, context) && write_product(out);
    return !ok;
}

int lb_double_scalarmult(uint8_t *out, const uint8_t *k, const uint8_t *l, const uint8_t *q) {
    int ok = BN_bin2bn(k, LB_SCALAR_BYTES, base_scalar) && BN_bin2bn(l, LB_SCALAR_BYTES, scalar) &&
             read_point(q) && EC_POINT_mul(group, product, base_scalar, point, scalar, context) &&
             write_product(out);
    return !ok;
}
#endif
