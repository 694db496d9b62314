"""What the terminal shows of made-up reports."""

import re

import pytest

from ladderboard.exit_status import exit_status
from ladderboard.report import (
    AcceptedFinding,
    EngineRun,
    FlowFinding,
    FlowResult,
    NoResult,
    Place,
    PointValidation,
    TimingResult,
    Unexamined,
    VerifyResult,
)
from ladderboard.report.comparison import Comparison, ComparisonReport
from ladderboard.verdicts import run_status
from ladderboard_cli import gate
from ladderboard_cli.terminal.comparison import print_comparison
from ladderboard_cli.terminal.run import print_report
from tests.dashboards.examples import catalogue, failed, report, timing, variant

SOURCE = "if (secret[0] & 1) add(out, point);"


def finding(line=7, kind="branch", **fields):
    place = {"file": "mul.c", "line": line, "function": "step", "source": SOURCE}
    return FlowFinding(**place | fields, kind=kind, engines=["taint"])


def flow(*findings, **fields):
    taint = EngineRun(timed_binary=True, method="translation")
    usual = {"engines": ["taint"], "declassified": [], "taint": taint, "trace": taint}
    return FlowResult(verdict="leak", findings=[], **usual | fields).with_findings(findings)


@pytest.fixture
def shown(capsys, monkeypatch):
    def show(*variants, columns=100, strict=False, verbose=False):
        monkeypatch.setenv("COLUMNS", str(columns))
        run = report(list(variants), status=run_status(variants))
        print_report(run, exit_status(run, strict=strict), verbose=verbose)
        return capsys.readouterr().out

    return show


def joined(text):
    return " ".join(text.split())


@pytest.mark.parametrize("columns", [80, 100])
@pytest.mark.parametrize("verbose", [False, True])
def test_it_fits_and_cuts_no_figure(shown, columns, verbose):
    long = variant("a" * 120 + "/x", 123_456_789_012, {"flow": flow(finding(source="b" * 300))})
    text = shown(
        *catalogue(), long, failed("c/d", "wrong", "f" * 300), columns=columns, verbose=verbose
    )
    assert max(map(len, text.splitlines())) <= columns
    assert "123,456,789,012" in text and "1,834,000" in text
    assert len(re.findall("b", "".join(re.findall("b{3,}", text)))) == 300


def test_the_verdict_is_first_and_last_and_a_claim_says_what_it_rests_on(shown):
    lines = shown(variant("a/x", checks={"flow": flow(finding())}), variant("b/y")).splitlines()
    assert lines[:3] == [
        "failed: 1 of 2 variants",
        "  constant-time refuted (by flow): a/x",
        "  verify correct: both variants",
    ]
    assert lines[3] == "  constant-time upheld (by timing alone): b/y"
    assert lines[-1].startswith("failed (")


def test_a_finding_that_variants_share_is_shown_once_with_its_line_and_a_remedy(shown):
    leaky = [variant("a/x", checks={"flow": flow(finding())}, curve=x) for x in ("k163", "k283")]
    text = shown(variant("b/y"), *leaky, variant("a/x", checks={"flow": flow()}, curve="b283"))
    assert text.count("secret branch at mul.c:7 in step") == text.count(SOURCE) == 1
    assert "a/x (k163, k283):" in text and text.count("What to do: compute both sides") == 1
    assert "What to do" not in shown(variant("a/x", checks={"flow": flow()}))


def test_an_expected_leak_is_brief_but_never_silent(shown):
    control = variant("control/x", checks={"flow": flow(*map(finding, range(1, 31)))}, claims={})
    text = shown(control, variant("b/y"))
    assert text.startswith("passed") and "flow leak, which refutes no claim: control/x" in text
    assert text.count(SOURCE) == 1 and "and 29 more findings: see --verbose" in text
    assert shown(control, variant("b/y"), verbose=True).count(SOURCE) == 30


def validating(verdict, message):
    points = PointValidation(verdict=verdict, message=message)
    return VerifyResult(verdict="correct", cases=9, point_validation=points)


ACCEPTED = AcceptedFinding(**dict(finding()), entry="", reason="The matrix is public")
GAP = Unexamined(file="mul.c", line=9, reason="an unknown instruction")


@pytest.mark.parametrize(
    ("checks", "words"),
    [
        (
            {"flow": flow(accepted=[ACCEPTED])},
            ["but for accepted findings", "The matrix is public"],
        ),
        ({"flow": flow(unexamined=[GAP])}, ["constant-time untested", "mul.c:9: an unknown"]),
        (
            {"flow": flow(finding(), unexamined=[GAP])},
            ["flow inconclusive apart from the leak that it found"],
        ),
        ({"flow": flow(suspects=[finding()])}, ["flow inconclusive", "unresolved branch"]),
        ({"flow": flow(finding(), more_findings=12)}, ["has 12 more"]),
        ({"flow": flow(declassified=[Place(file="a.c", line=3)])}, ["declassified at a.c:3"]),
        ({"flow": NoResult(status="skipped", reason="no decoder")}, ["flow skipped: no decoder"]),
        ({"verify": validating("accepts", "P = 04ff")}, ["invalid point: P = 04ff", "equation"]),
        ({"verify": validating("untested", "it takes no point")}, ["it takes no point"]),
        ({"size": NoResult(status="error", reason="disk full")}, ["size error: disk full"]),
        ({"timing": timing(900, leak=True)}, ['timing leak: the secret "short"', "add flow"]),
        (
            {"timing": TimingResult(verdict="inconclusive", max_t=1, measurements=9)},
            ["timing inconclusive", "larger --budget"],
        ),
    ],
)
def test_nothing_that_qualifies_a_verdict_needs_verbose(shown, checks, words):
    others = [variant(f"other/{number}") for number in range(9)]
    text, clean = (joined(shown(*others, variant("a/x", checks=x))) for x in (checks, {}))
    assert [each for each in words if each not in text or each in clean] == []


def test_the_functions_of_a_primitive_share_a_table(shown):
    functions = {"kem_keypair": "Key generation", "kem_enc": "Encaps", "kem_dec": "Decaps"}
    scheme = {"curve": None, "primitive": "toy"}
    for titles in (["kem/ref"], ["kem/ref", "kem/avx2"]):
        text = shown(*(variant(x, operation=name, **scheme) for x in titles for name in functions))
        assert len(re.findall(r"^\w+ +cycles", text, re.MULTILINE)) == 1
        assert all(name in text for name in functions.values())


def test_a_comparison_shows_the_new_finding_alone_and_once(capsys):
    known, new = finding(3), finding(9, "address", source="t[secret[1]]")
    entry = Comparison(
        implementation="a",
        name="x",
        curve="k283",
        operation="scalarmult",
        verdict="same",
        threshold=1,
        regressions=["leak"],
        reasons={"leak": f"{new}; its running time depends on the secret"},
        findings=[new],
        old=variant("a/x", checks={"flow": flow(known)}),
        new=variant("a/x", checks={"flow": flow(known, new)}),
    )
    compared = ComparisonReport(status="failed", version="1", seed=5, variants=[entry])
    print_comparison(compared, gate.exit_status(compared, strict=False), verbose=False)
    text = capsys.readouterr().out
    assert text.startswith("failed: 1 of 1 variant got worse\n  leak: a/x\n")
    assert text.count("mul.c:9") == 1 and "t[secret[1]]" in text and "mul.c:3" not in text
    assert "its running time" in text and "--accept a/x/k283/scalarmult:leak" in text
