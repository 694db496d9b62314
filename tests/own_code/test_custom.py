"""lb_custom, lb_prepare and their known answers."""

import json
import re

import pytest

from ladderboard.errors import BadInput
from ladderboard.known_answers import check_files_fit, supplied_cases
from ladderboard.submission.folders import gather
from ladderboard.submission.variants import read_variants
from tests.own_code.examples import DELAY, checks_of, edited, example
from tests.support.service import ladderboard
from tests.support.submissions import IMPLS, evaluated, write

EXAMPLE = example("custom")
BARE = edited(EXAMPLE, "ladderboard.toml", 'vectors = ["vectors.txt"]', "")
VECTORS = EXAMPLE["vectors.txt"].decode()
CASES = [
    dict(zip(("secret", "public", "out"), each, strict=True))
    for each in re.findall("secret = (.*)\npublic = (.*)\nout = (.*)", VECTORS)
]


def cases(text):
    variants = read_variants(EXAMPLE | {"vectors.txt": text.encode()})
    check_files_fit(variants)
    return [(case.inputs, case.expected) for case in supplied_cases(variants[0])]


def test_without_known_answers_it_is_unchecked_until_some_are_given(tmp_path):
    assert checks_of(BARE).verify.verdict == "unchecked"
    wrong = write(tmp_path, BARE | {"wrong.txt": VECTORS.replace("6586", "6587").encode()})
    result = ladderboard("run", wrong, "--vectors", wrong / "wrong.txt", "--json")
    verify = json.loads(result.stdout)["variants"][0]["checks"]["verify"]
    assert (result.returncode, verify["verdict"], verify["cases"]) == (1, "wrong", 2)
    assert "wrong.txt, line 6" in verify["message"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + VECTORS.replace("\n", "\r\n"),
        VECTORS.upper(),
        VECTORS.replace("= ", "= 0x"),
        VECTORS.replace("= ", "= 000"),
        re.sub("= [0 ]+", "= 0", VECTORS),
        VECTORS.replace("\n", "\n\n"),
        VECTORS.replace("\n\n", "\n"),
        VECTORS.replace("\n\n", "\n[edge cases]\n"),
        json.dumps(CASES),
        json.dumps({"primitive": "ChaCha20", "custom": CASES}),
    ],
    ids=range(10),
)
def test_vectors_as_they_are_saved(text):
    assert cases(text) == cases(VECTORS) and len(cases(text)) == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (VECTORS.replace("out = 76", "out = 7676"), 'line 6: "out" has 65 bytes'),
        (VECTORS.replace("out = 76", "out = 7g"), "hex digits"),
        (VECTORS.replace("out = 76", "uot = 76"), 'did you mean "out"'),
        (VECTORS.rpartition("out")[0], 'line 6: "out" is missing'),
        (VECTORS.replace("out = 76", "out 76"), "line 8: expected `key = value`"),
        ("primitive = aes\n" + VECTORS, "fits no variant"),
        ('{"curve": "k163", "field": [{"a": "1", "b": "1", "mul": "1"}]}', "fits no variant"),
    ],
    ids=range(7),
)
def test_bad_vectors_are_named(text, words):
    with pytest.raises(BadInput, match=words):
        cases(text)


def prepared(call, prepare):
    tree = edited(EXAMPLE, "wrapper.c", "chacha20_block(", f"{call}\nchacha20_block(")
    signature = "int lb_prepare(uint8_t *secret, uint8_t *public_input, int group)"
    return tree | {"wrapper.c": tree["wrapper.c"] + f"{signature} {{ {prepare} }}".encode()}


def test_every_check_gets_prepared_inputs_and_preparing_may_leak():
    leaky = f"if (secret[0] & 1) {DELAY.replace('40000', '400')}"
    tree = prepared("if (public_input[1]) return 1;", f"{leaky} public_input[1] = 0; return 0;")
    checks = checks_of(tree, "bench,size,timing,flow,power", budget=1.5)
    assert {result.status for result in checks.requested().values()} == {"done"}
    assert (checks.verify.verdict, checks.flow.verdict) == ("correct", "no-leak-found")
    assert checks.timing.verdict != "leak"
    assert checks.power.tests.sequence.verdict == "no-leak-found"


def test_lb_prepare_defines_the_groups():
    tree = prepared(f"if (public_input[1]) {DELAY}", "public_input[1] = group; return 0;")
    assert checks_of(tree, "timing").timing.verdict == "leak"


def test_a_failure_to_prepare_is_named():
    verify = checks_of(prepared("", "return 7;")).verify
    assert verify.verdict == "wrong" and "preparing the inputs" in verify.message


def test_power_finds_a_planted_branch():
    tree = edited(EXAMPLE, "wrapper.c", "    return 0", f"if (secret[5] & 1) {DELAY} return 0")
    assert checks_of(tree, "power", budget=0.5).power.tests.sequence.verdict == "leak"


def test_the_baselines_give_the_answers_of_the_rfcs():
    tree, _ = gather([IMPLS / "baselines" / name for name in ("libsodium", "openssl")])
    indices = [at for at, each in enumerate(read_variants(tree)) if each.primitive]
    reports = [evaluated(tree, index=index)[0] for index in indices]
    assert [(x.implementation, x.primitive, x.checks.verify.verdict) for x in reports] == [
        ("libsodium", "x25519", "correct"),
        ("openssl", "x25519", "correct"),
        ("openssl", "p-256", "correct"),
    ]


def test_an_optional_library_that_is_absent_skips_with_its_advice():
    advice = b'optional_libraries = { absent = "ask for it" }\n'
    verify = checks_of(EXAMPLE | {"ladderboard.toml": EXAMPLE["ladderboard.toml"] + advice}).verify
    assert verify.status == "skipped" and "ask for it" in verify.reason
