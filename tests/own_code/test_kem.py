"""A secret key that holds its public key, on which the time rightly depends."""

from pathlib import Path

import pytest

from tests.own_code.examples import DELAY, checks_of, edited, line_of, places
from tests.support.submissions import manifest

FOLDER = "crypto_kem/toy/ref"
SOURCE = f"{FOLDER}/kem.c"
SIZES = {"PUBLICKEYBYTES": 40, "SECRETKEYBYTES": 72, "CIPHERTEXTBYTES": 32, "BYTES": 32}
PLAIN = {
    SOURCE: Path(__file__).with_name("kem.c").read_bytes(),
    f"{FOLDER}/api.h": "".join(f"#define CRYPTO_{x} {n}\n" for x, n in SIZES.items()).encode(),
}
KEMS = {"plain": PLAIN, "declassifying": edited(PLAIN, SOURCE, "#ifdef", "#ifndef")}


def test_whole_keys_as_the_secret_would_accuse_it():
    keys = {"operation": "custom", "primitive": "toy", "defines": {"crypto_kem_dec": "lb_custom"}}
    swapped = ("*ct, const unsigned char *sk", "*sk, const unsigned char *ct")
    tree = {"kem.c": edited(PLAIN, SOURCE, *swapped)[SOURCE]}
    tree |= {"crypto_kem.h": b"", "crypto_declassify.h": b""}
    tree["randombytes.h"] = b"#define randombytes(bytes, length)\n"
    tree["ladderboard.toml"] = manifest(
        name="toy", bytes={"secret": 72, "public": 32, "out": 32}, **keys
    )
    assert checks_of(tree, "timing").timing.verdict == "leak"


@pytest.mark.parametrize("name", KEMS)
def test_decapsulation_is_not_accused(name):
    checks = checks_of(KEMS[name], "timing,flow", "kem_dec", budget=1.5)
    assert checks.verify.verdict == "correct"
    assert checks.timing.verdict != "leak" and "times differ" not in (checks.timing.message or "")
    assert checks.flow.verdict == "no-leak-found"
    assert len(checks.flow.declassified) == (name == "declassifying")


@pytest.mark.parametrize("name", KEMS)
def test_key_generation_is_not_accused(name):
    checks = checks_of(KEMS[name], "timing,flow", "kem_keypair", budget=1.5)
    assert checks.timing.verdict == "inconclusive"
    assert checks.flow.verdict == ("inconclusive" if name == "plain" else "no-leak-found")


def test_a_real_leak_beside_the_declassified_seed_is_caught():
    tree = edited(KEMS["declassifying"], SOURCE, "/* dec */", f"if (key.s[1] & 1)\n{DELAY}")
    assert checks_of(tree, "timing", "kem_dec").timing.verdict == "leak"
    flow = checks_of(tree, "flow", "kem_dec", budget=0.1).flow
    assert places(flow) == {("branch", "kem.c", line_of(tree, SOURCE, "key.s[1] & 1"))}


def test_a_real_leak_in_key_generation_is_not_excused():
    tree = edited(PLAIN, SOURCE, "/* keypair */", f"if (key.s[1] & 1)\n{DELAY}")
    flow = checks_of(tree, "flow", "kem_keypair", budget=0.1).flow
    assert places(flow) == {("branch", "kem.c", line_of(tree, SOURCE, "key.s[1] & 1"))}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("c[i] * key.s[i]", "c[i] * key.s[0]", "crypto_kem_dec does not undo crypto_kem_enc"),
        ("randombytes((unsigned char *)&key,", "memset(&key, 1,", "the same public key"),
    ],
)
def test_a_failed_round_trip_is_wrong(old, new, words):
    verify = checks_of(edited(PLAIN, SOURCE, old, new)).verify
    assert verify.verdict == "wrong" and words in verify.message
