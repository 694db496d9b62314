/* X25519 through OpenSSL's EVP interface, which is the only one that it exports. */
#include <ladderboard.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>

#define BYTES 32

static EVP_PKEY_CTX *loader;

int lb_init(void) {
    if (!OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL))
        return 1;
    loader = EVP_PKEY_CTX_new_from_name(NULL, "X25519", NULL);
    return !loader || EVP_PKEY_fromdata_init(loader) != 1;
}

/* Without a public half, OpenSSL would compute one, and a call would cost two products. Deriving
 * never reads that of its own key, so the peer's stands in. */
static EVP_PKEY *load(const uint8_t *secret, const uint8_t *point) {
    EVP_PKEY *key = NULL;
    OSSL_PARAM halves[] = {OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, (void *)point, BYTES),
                           OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PRIV_KEY, (void *)secret, BYTES),
                           OSSL_PARAM_END};
    EVP_PKEY_fromdata(loader, &key, EVP_PKEY_KEYPAIR, halves);
    return key;
}

int lb_custom(uint8_t *out, const uint8_t *secret, const uint8_t *public_input) {
    size_t length = BYTES;
    EVP_PKEY *key = load(secret, public_input);
    EVP_PKEY_CTX *exchange = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
    const int ok = exchange && EVP_PKEY_derive_init(exchange) == 1 &&
                   EVP_PKEY_derive_set_peer_ex(exchange, key, 0) == 1 &&
                   EVP_PKEY_derive(exchange, out, &length) == 1;
    EVP_PKEY_CTX_free(exchange);
    EVP_PKEY_free(key);
    return !ok;
}
