"""No output bit of an instruction changes with a tainted input unless it is tainted too."""

import subprocess
from pathlib import Path

import pytest

from ladderboard_workers.targets.native.flow import translation
from ladderboard_workers.toolchain import build_trusted
from tests.taint.following import FEATURES, on_x86

pytestmark = on_x86

SOURCES = Path(__file__).with_name("soundness")

# Somewhat fewer than the decoder knows for the oldest processor with the feature.
MIN_FORMS = 10_000 if "avx512bw" in FEATURES else 3_000 if "avx2" in FEATURES else 1_000


def sweep(seed, trials, *spoiled):
    """The counts, and the lines of what was unsound."""
    rules = sorted(str(path) for path in translation.FOLDER.glob("*.c") if path.name != "main.c")
    own = sorted(path.name for path in SOURCES.glob("*.c"))
    flags = [*translation.FLAGS, f"-I{translation.FOLDER}"]
    program = build_trusted(SOURCES, [*flags, *own, *rules, "-lZydis"])
    ran = subprocess.run(
        [program, str(seed), str(trials), *spoiled], capture_output=True, text=True
    )
    *lines, totals = ran.stdout.splitlines()
    assert ran.returncode in (0, 1), ran.stderr
    counts = dict(zip(totals.split()[::2], map(int, totals.split()[1::2]), strict=True))
    return counts, [line for line in lines if line.startswith("unsound")]


@pytest.mark.parametrize(
    ("seed", "trials"),
    [(1, 4), *(pytest.param(seed, 50, marks=pytest.mark.slow) for seed in range(2, 5))],
)
def test_every_form_that_this_processor_runs_is_followed_soundly(seed, trials):
    counts, unsound = sweep(seed, trials)
    assert unsound == []
    assert counts["sound"] >= MIN_FORMS and counts["sequences"] == 1000 * trials


@pytest.mark.parametrize(("rule", "instruction"), [("add", "adc"), ("route", "pshufb")])
def test_a_spoiled_rule_is_caught(rule, instruction):
    _, unsound = sweep(1, 16, rule)  # enough that no form escapes by chance, whatever the processor
    assert any(line.startswith(f"unsound: {instruction} ") for line in unsound)
