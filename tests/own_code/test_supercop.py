"""What a SUPERCOP folder is given, and what its files say."""

import platform

import pytest

from ladderboard.errors import BadInput
from ladderboard.submission.archive import pack, unpack
from ladderboard.submission.folders import gather
from ladderboard.submission.supercop import expected_checksum
from ladderboard.submission.supercop_folders import dependencies
from ladderboard.submission.variants import read_variants
from tests.own_code.examples import X25519, checks_of, edited, example
from tests.own_code.folders import folder
from tests.support.submissions import evaluated, manifest, write

SMULT, CHECKSUM = f"{X25519}/scalarmult.c", "crypto_scalarmult/curve25519/checksumsmall"


# The checksums are the published ones: SUPERCOP's for P-256, and those in lib25519's tests.
DH = folder(
    "crypto_dh/x25519",
    """#include "crypto_dh.h"
    #include "crypto_scalarmult_curve25519.h"
    #include "randombytes.h"
    int crypto_dh_keypair(unsigned char *pk, unsigned char *sk) {
        randombytes(sk, crypto_dh_SECRETKEYBYTES);
        return crypto_scalarmult_curve25519_base(pk, sk);
    }
    int crypto_dh(unsigned char *out, const unsigned char *pk, const unsigned char *sk) {
        return crypto_scalarmult_curve25519(out, sk, pk);
    }""",
    "2c8a73ec86d5d4c4bc838f49cfd78c87b60b534ae6fff59ce3bea0c32cdc1450",
    BYTES=32,
    PUBLICKEYBYTES=32,
    SECRETKEYBYTES=32,
)
SIGN = folder(
    "crypto_sign/ed25519",
    """#include <sodium.h>
    #include <string.h>
    typedef unsigned char byte;
    typedef unsigned long long count;
    int crypto_sign_keypair(byte *pk, byte *sk) {
        byte seed[32];
        randombytes(seed, sizeof seed);
        return crypto_sign_ed25519_seed_keypair(pk, sk, seed);
    }
    int crypto_sign(byte *sm, count *smlen, const byte *m, count mlen, const byte *sk) {
        byte key[96], hash[64], r[32], h[32], *s = sm + 32;
        crypto_hash_sha512(key, sk, 32);
        key[0] &= 248, key[31] = (key[31] & 63) | 64;
        randombytes(key + 64, 32); /* lib25519 hedges its nonce */
        crypto_hash_sha512(hash, key + 32, 64);
        memcpy(s, hash, 32), memcpy(sm + 64, m, mlen);
        crypto_hash_sha512(hash, s, mlen + 32), crypto_core_ed25519_scalar_reduce(r, hash);
        crypto_scalarmult_ed25519_base_noclamp(sm, r), memcpy(s, sk + 32, 32);
        crypto_hash_sha512(hash, sm, *smlen = mlen + 64);
        crypto_core_ed25519_scalar_reduce(h, hash), crypto_core_ed25519_scalar_mul(h, h, key);
        crypto_core_ed25519_scalar_add(s, h, r);
        return 0;
    }
    int crypto_sign_open(byte *m, count *mlen, const byte *sm, count smlen, const byte *pk) {
        return crypto_sign_ed25519_open(m, mlen, sm, smlen, pk);
    }""",
    "ce11fd7c1eac4dd0bc5eec49b26ad1e91aef696fae50ce377dbd806dc394da01",
    BYTES=64,
    PUBLICKEYBYTES=32,
    SECRETKEYBYTES=64,
)
P256 = folder(
    "crypto_scalarmult/nistp256",
    """#include "crypto_scalarmult.h"
    #include <openssl/ec.h>
    #include <openssl/obj_mac.h>
    int crypto_scalarmult(unsigned char *q, const unsigned char *n, const unsigned char *p) {
        EC_GROUP *g = EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1);
        EC_POINT *point = EC_POINT_dup(EC_GROUP_get0_generator(g), g);
        BIGNUM *x = BN_new(), *y = BN_new();
        if (p)
            EC_POINT_set_affine_coordinates(
                g, point, BN_lebin2bn(p, 32, x), BN_lebin2bn(p + 32, 32, y), NULL);
        EC_POINT_mul(g, point, NULL, point, BN_lebin2bn(n, 32, x), NULL);
        EC_POINT_get_affine_coordinates(g, point, x, y, NULL);
        return BN_bn2lebinpad(x, q, 32) != BN_bn2lebinpad(y, q + 32, 32);
    }
    int crypto_scalarmult_base(unsigned char *q, const unsigned char *n) {
        return crypto_scalarmult(q, n, NULL);
    }""",
    "cfda4d548ca408020188dcf2ff8bff990bf4a0351d86e2c159610f6cbaf953c9",
    BYTES=64,
    SCALARBYTES=32,
)
PUBLISHED = {"dh": DH | example("supercop"), "sign": SIGN, "scalarmult": P256}


@pytest.mark.parametrize("operation", PUBLISHED)
def test_published_checksums(operation):
    verify = checks_of(PUBLISHED[operation], operation=operation).verify
    assert (verify.verdict, verify.message) == ("correct", "by round trips and by checksumsmall")


def test_the_checksum_catches_what_round_trips_let_pass():
    tree = edited(example("supercop"), SMULT, "{9}", "{4}")
    verify = checks_of(tree).verify
    assert verify.verdict == "wrong" and "checksumsmall has a541" in verify.message
    del tree[CHECKSUM]
    assert checks_of(tree).verify.verdict == "correct"


def test_a_signature_scheme_that_accepts_anything_is_wrong():
    careless = "*mlen = smlen - 64; memcpy(m, sm + 64, *mlen); return 0;"
    tree = edited(
        SIGN, "crypto_sign/ed25519/ref/code.c", "return crypto_sign_ed25519_o", careless + "//"
    )
    del tree["crypto_sign/ed25519/checksumsmall"]
    assert "accepts another key's signature" in checks_of(tree).verify.message


def test_a_missing_primitive_is_named():
    verify = checks_of(DH).verify
    assert verify.verdict == "build-failed" and "crypto_scalarmult/curve25519" in verify.message


def test_a_missing_size_is_named():
    verify = checks_of(edited(example("supercop"), f"{X25519}/api.h", "SCALARB", "KEYB")).verify
    assert verify.message.startswith("api.h does not define CRYPTO_SCALARBYTES")


def test_a_primitive_that_claims_constant_time_is_preferred():
    tree = PUBLISHED["dh"] | {"crypto_scalarmult/curve25519/ref/api.h": b""}
    assert [place.folder for place in dependencies(tree, "crypto_dh/x25519/ref").subroutines] == [
        X25519
    ]


def test_a_leak_in_another_primitive_is_located_and_refutes_only_its_own_goal():
    guard = b"#ifndef API_H\n#define API_H\n%s#endif\n"
    tree = {x: guard % data if x.endswith("api.h") else data for x, data in PUBLISHED["dh"].items()}
    lookup = "static volatile char table[256];\ntable[n[0]] = 1;\nconst element x1"
    tree = edited(tree, SMULT, "const element x1", lookup)
    tree["crypto_dh/x25519/ref/ladderboard.toml"] = manifest(
        name="a", kind="supercop", operation="dh", claims=["constant-branch", "constant-index"]
    )
    report, _ = evaluated(tree, "flow", budget=0.1)
    assert [(x.file, x.source) for x in report.checks.flow.findings] == [
        (SMULT, "table[n[0]] = 1;")
    ]
    assert report.claims == {"constant-branch": "upheld", "constant-index": "refuted"}


def test_what_real_folders_hold_besides():
    name = "crypto_scalarmult_curve25519_example_nine"
    extras = {
        "nine.s": f".section .rodata\n.globl {name}\n{name}: .byte 9\n.zero 31\n",
        "randombytes.h": "int randombytes(void *, unsigned long);",
        "unused.c": "long cpucycles(void); long speed(void) { return cpucycles(); }",
        "try.c": '#include "absent.h"\nint main(void) { return 0; }',
        "zero.cpp": 'extern "C" int zero() { return 0; }\n#ifdef TEST\nint main() {}\n#endif\n',
    }
    uses = """extern const unsigned char CRYPTO_SHARED_NAMESPACE(nine)[];
        int zero(void);
        return zero() + CRYPTO_NAMESPACETOP(q, n, CRYPTO_NAMESPACE(nine));"""
    tree = edited(example("supercop"), SMULT, "return crypto_scalarmult(q, n, base);", uses)
    tree |= {f"{X25519}/{file}": text.encode() for file, text in extras.items()}
    tree[f"{X25519}/api.h"] += b'#include "randombytes.h"\n'
    assert checks_of(tree).verify.verdict == "correct"


def test_links_and_other_primitives_travel_with_the_folder(tmp_path):
    write(tmp_path, PUBLISHED["dh"])
    twin = tmp_path / "crypto_dh/x25519/twin"
    twin.mkdir()
    for name in ("api.h", "code.c"):
        (twin / name).symlink_to(f"../ref/{name}")
    tree = unpack(pack(gather([twin])[0]))
    assert [each.identity[::4] for each in read_variants(tree)] == [
        ("crypto_dh/x25519/twin", "dh_keypair"),
        ("crypto_dh/x25519/twin", "dh"),
    ]
    assert tree["crypto_dh/x25519/twin/code.c"] == DH["crypto_dh/x25519/ref/code.c"]
    assert {SMULT, "crypto_dh/x25519/checksumsmall"} <= tree.keys()

    (tmp_path / "private").write_text("not for upload")
    (twin / "more.h").symlink_to("../../../private")
    with pytest.raises(BadInput, match=r"more\.h leads outside"):
        gather([twin])


@pytest.mark.parametrize(
    ("goals", "claims"),
    [
        ((), []),
        (("branch",), ["constant-branch"]),
        (("index",), ["constant-index"]),
        (("branch", "index"), ["constant-time"]),
    ],
)
def test_goals_are_claims_of_the_functions_with_a_secret(goals, claims):
    tree = SIGN | {f"crypto_sign/ed25519/ref/goal-const{goal}": b"" for goal in goals}
    assert [each.settings.claims for each in read_variants(tree)] == [claims, claims, []]


def test_architectures():
    tree = example("supercop") | {
        f"{X25519}/architectures": b"\xef\xbb\xbfAMD64\r\n\r\naarch64\r\n"
    }
    assert platform.machine() in read_variants(tree)[0].settings.architectures
    verify = checks_of(tree | {f"{X25519}/architectures": b"ppc64\n"}).verify
    assert verify.status == "skipped" and "written for ppc64" in verify.reason


def test_a_checksum_as_it_is_saved():
    clean = "00" + "ab" * 31
    for text in (clean, f"\ufeff0X{clean.upper()}\r\n\r\n", clean[2:], f"00{clean}"):
        assert expected_checksum({CHECKSUM: text.encode()}, X25519) == clean
    with pytest.raises(BadInput, match="checksumsmall: expected 64 hex digits"):
        read_variants(example("supercop") | {CHECKSUM: b"see the website"})


def test_a_folder_of_no_known_kind_is_told_what_was_looked_for(tmp_path):
    tree = {"crypto_pake/x/ref/api.h": b"", "crypto_pake/x/ref/a.c": b""}
    for read in (lambda: read_variants(tree), lambda: gather([write(tmp_path, tree)])):
        with pytest.raises(
            BadInput, match=r"ladderboard\.toml.*\n.*crypto_kem.*do_one_computation"
        ):
            read()
