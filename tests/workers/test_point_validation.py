from pathlib import Path

import pytest

from ladderboard.regressions import worse
from ladderboard.verdicts import failures
from tests.support.submissions import catalogue, evaluated, manifest, planted

CLAIM = "validates-point"
SOURCE = Path(__file__).parents[1] / "support" / "validating.c"


def validating(defines=None, **keys):
    defines = {"lb_scalarmult": "sound_scalarmult"} | (defines or {})
    tree = planted(defines=defines, **{"claims": [CLAIM]} | keys)
    return evaluated(tree | {"planted.c": SOURCE.read_bytes()}, budget=0.2)[0]


@pytest.fixture(scope="module")
def sound():
    return validating()


def test_code_that_makes_every_test_is_upheld(sound):
    validation = sound.checks.verify.point_validation
    assert (sound.claims[CLAIM], validation.verdict) == ("upheld", "refuses")
    assert sound.claim_bases[CLAIM] == f"by {validation.cases} invalid inputs"
    assert validation.cases > 50


@pytest.mark.parametrize(
    ("defines", "words"),
    [
        ({"NO_EQUATION": 1}, "returned 0 for a point off the curve"),
        ({"NO_FIRST_HALVING": 1}, "returned 0 for a point of order 4"),
        ({"NO_SECOND_HALVING": 1}, "returned 0 for a point of order 2"),
        ({"NO_REDUCED_X": 1}, "returned 0 for a point with x unreduced"),
        ({"NO_REDUCED_Y": 1}, "returned 0 for a point with y unreduced"),
        ({"COMPARED_BYTES": 32}, "returned 0 for a point off the curve"),
        ({"ON_REFUSAL": "__builtin_trap()"}, "on a point off the curve, lb_scalarmult"),
        ({"ON_REFUSAL": "out[POINT_BYTES] = 0"}, "past the end of the output"),
    ],
)
def test_each_omitted_test_refutes_the_claim(sound, defines, words):
    report = validating(defines)
    assert (report.checks.verify.verdict, report.claims[CLAIM]) == ("correct", "refuted")
    assert words in report.checks.verify.point_validation.message
    assert failures(report) == [f"the claim {CLAIM} is refuted"]
    assert words in worse(sound, report, 5)["wrong"]
    assert worse(report, report, 5) == {}


def test_code_that_refuses_everything_after_one_error_is_wrong():
    report = validating({"ON_REFUSAL": "stuck = 1"})
    assert report.checks.verify.verdict == "wrong"
    assert "on a valid point, after it had refused" in report.checks.verify.message
    assert report.claims[CLAIM] == "untested"


@pytest.mark.parametrize(
    ("tested", "outcome"),
    [
        ("1", "upheld"),
        ("i != 11", "refuted"),
        ("i < 64", "refuted"),
        ("i + 16 >= count", "refuted"),
    ],
)
def test_a_batch_must_test_every_place(tested, outcome):
    report = validating({"TESTED_IN_BATCH": tested}, operation="scalarmult_batch")
    assert (report.checks.verify.verdict, report.claims[CLAIM]) == ("correct", outcome)


def test_no_invalid_point_is_sent_without_the_claim():
    report = validating({"ON_REFUSAL": "__builtin_trap()"}, claims=[])
    assert (report.checks.verify.verdict, report.checks.verify.point_validation) == (
        "correct",
        None,
    )


@pytest.mark.slow
def test_the_cortex_m4_keeps_its_state_after_a_refusal():
    report = validating({"ON_REFUSAL": "stuck = 1"}, target="cortex-m4")
    assert "on a valid point, after it had refused" in report.checks.verify.message


def with_claim(tree):
    [path] = (each for each in tree if each.endswith("ladderboard.toml"))
    return tree | {path: manifest(claims=[CLAIM]) + tree[path]}


def test_openssl_tests_the_equation_but_not_the_subgroup():
    report, _ = evaluated(with_claim(catalogue("baselines/openssl")), budget=0.2)
    assert report.claims[CLAIM] == "refuted"
    assert "a point of order 2" in report.checks.verify.point_validation.message


def test_a_function_that_takes_no_point_leaves_the_claim_untested():
    report, _ = evaluated(with_claim(catalogue("baselines/openssl", "base")), budget=0.2)
    assert report.claims[CLAIM] == "untested"
    assert "takes no point" in report.checks.verify.point_validation.message
