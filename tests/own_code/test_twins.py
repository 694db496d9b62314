"""Each kind's example with a planted leak. test_guides.py runs them as they are."""

import posixpath

import pytest

from ladderboard.verdicts import failures
from tests.own_code.examples import DELAY, X25519, checks_of, edited, example, line_of, places
from tests.support.submissions import evaluated

LEAKS = {
    "custom": ("chacha20.c", "    memcpy(x, start", "key[5] & 1"),
    "build": ("chacha20.c", "    memcpy(x, start", "key[5] & 1"),
    "dudect": ("harness.c", "    unsigned difference", "a[3] == b[3]"),
    "supercop": (f"{X25519}/scalarmult.c", "    const element x1", "n[5] & 1"),
}


@pytest.mark.parametrize("kind", LEAKS)
def test_a_planted_leak_is_caught_by_timing_and_located_by_flow(kind):
    path, before, condition = LEAKS[kind]
    tree = edited(example(kind), path, before, f"if ({condition})\n{DELAY}\n{before}")
    assert checks_of(tree, "timing").timing.verdict == "leak"
    report, _ = evaluated(tree, "flow", budget=0.1)  # the trace would spend all of a larger one
    line = line_of(tree, path, condition)
    assert places(report.checks.flow) == {("branch", posixpath.basename(path), line)}
    assert report.claims == {"constant-time": "refuted"} and failures(report)
