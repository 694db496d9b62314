"""`compare` names the functions that grew, in each of its outputs."""

from xml.etree import ElementTree

import pytest

from tests.gate.commands import entries, said
from tests.support.stages import stages
from tests.support.submissions import write


def compared(folder, old, new, *options, status=1):
    sides = write(folder / "old", old), write(folder / "new", new)
    return entries("compare", *sides, "--checks=bench", "--threshold=20", *options, status=status)


def test_the_function_that_grew_is_named_everywhere(tmp_path):
    options = [f"--{name}={tmp_path / name}" for name in ("markdown", "flame-graph")]
    old, new = stages([30_000] * 3), stages([30_000, 120_000, 30_000])
    [entry] = compared(tmp_path, old, new, "--budget=5", *options).values()
    first = entry["functions"][0]
    assert (first["name"], first["significant"]) == ("stage_1", True)
    assert first.get("change_instructions") in (None, 3000 * 12)
    assert "what grew: stage_1 (+" in entry["reasons"]["slower"]
    assert "| `stage_1` |" in (tmp_path / "markdown").read_text()
    labels = [
        text.text for text in ElementTree.parse(tmp_path / "flame-graph").iterfind(".//{*}text")
    ]
    assert any(label.startswith("stage_1 +") for label in labels)


@pytest.mark.slow
def test_one_slow_input_in_sixteen_is_a_regression(tmp_path):
    rare = "APART long rare(long x) { CHAIN(x, 180000); return x; }\n"
    new = stages([20_000], before=rare, after="if (public_input[0] < 16) x = rare(x);")
    [entry] = compared(tmp_path, stages([20_000]), new, "--budget=60").values()
    assert entry["verdict"] == "slower" and entry["mean_ratio"] > 1.2
    assert entry["functions"][0]["name"] == "rare"


@pytest.mark.slow
def test_work_on_every_256th_call_is_a_regression(tmp_path):
    refill = "APART long refill(long x) { CHAIN(x, 60000000); return x; }\n"
    after = "static unsigned calls; if (++calls % 256 == 0) x = refill(x);"
    new = stages([100_000], before=refill, after=after)
    [entry] = compared(tmp_path, stages([100_000]), new, "--budget=60").values()
    assert (entry["verdict"], entry["statistic"]) == ("slower", "mean")


@pytest.mark.slow
def test_a_rare_sleep_is_a_regression_for_which_no_function_is_blamed(tmp_path):
    after = "if (public_input[0] < 8) usleep(2000);"
    new = stages([100_000], before="#include <unistd.h>\n", after=after)
    [entry] = compared(tmp_path, stages([100_000]), new, "--budget=60").values()
    assert entry["verdict"] == "slower" and "what grew" not in entry["reasons"]["slower"]


@pytest.mark.slow
def test_the_cortex_m4_gives_exact_changes(tmp_path):
    def delay(steps):
        code = f'__attribute__((noinline)) void delay(void) {{ asm(".rept {steps}; nop; .endr"); }}'
        return stages([], before=code, after="delay();", target="cortex-m4")

    sides = write(tmp_path / "old", delay(100)), write(tmp_path / "new", delay(107))
    text = " ".join(said("compare", *sides, "--checks=bench", "--budget=1", status=1).split())
    assert "what grew: delay (+7 cycles)" in text
