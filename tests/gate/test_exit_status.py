"""Exit statuses, and what `run` and `compare` say beside them."""

import json
from xml.etree import ElementTree

import pytest

from ladderboard.finding_keys import by_key
from ladderboard.regressions import is_among
from ladderboard.report import FlowFinding
from tests.gate.commands import CASES, entries, project, said
from tests.own_code.examples import checks_of
from tests.support.submissions import write

TABLE = "volatile uint8_t table[256];"


def exports(folder):
    return [f"--{name}={folder / name}" for name in ("markdown", "junit", "sarif")]


def test_a_run_that_evaluates_nothing_does_not_pass_in_any_format(tmp_path):
    text = said("run", CASES / "missing-compiler", *exports(tmp_path), status=3)
    assert "clang-99 is not installed" in text and "nothing was evaluated" in text
    assert (tmp_path / "markdown").read_text().startswith("### Ladderboard: not evaluated")
    assert ElementTree.parse(tmp_path / "junit").find("testsuite").get("errors") == "1"
    [run] = json.loads((tmp_path / "sarif").read_text())["runs"]
    assert run["invocations"][0]["executionSuccessful"] is False


def test_a_missing_compiler_beside_another_fails_only_a_strict_run(tmp_path):
    write(tmp_path, project("", matrix={"compiler": ["gcc", "clang-99"]}))
    assert "clang-99 is not installed" in said("run", tmp_path, "--checks=verify", status=0)
    assert "incomplete" in said("run", tmp_path, "--checks=verify", "--strict", status=3)


def test_a_check_that_does_not_apply_is_not_missed():
    said("run", CASES / "strict-signature", "--checks=flow", "--strict", status=0)


def test_a_run_exports_its_findings(tmp_path):
    tree = project("out[0] = table[secret[0]];", TABLE, claims=["constant-time"])
    said("run", write(tmp_path / "toy", tree), "--checks=flow", *exports(tmp_path), status=1)
    [result] = json.loads((tmp_path / "sarif").read_text())["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (result["level"], place["artifactLocation"]["uri"]) == ("error", "toy.c")
    assert place["region"] == {"startLine": 5}
    assert "toy.c:5" in ElementTree.parse(tmp_path / "junit").find(".//failure").text
    assert "constant-time refuted (by flow) | **leak** |" in (tmp_path / "markdown").read_text()


def test_a_comparison_of_nothing_does_not_pass(tmp_path):
    old, new = write(tmp_path / "old", project("no C")), write(tmp_path / "new", project(""))
    text = said("compare", old, new, "--checks=size", *exports(tmp_path), status=3)
    assert "nothing was compared" in text.splitlines()[-1]
    assert "no regression" not in (tmp_path / "markdown").read_text()


def test_without_a_reference_old_is_one():
    sides = (CASES / "other-answers" / side for side in ("old", "new"))
    assert "its outputs differ" in said("compare", *sides, "--checks=verify", status=1)


@pytest.mark.parametrize(
    ("old", "new", "regressions", "notices"),
    [
        ("out[0] = secret[0] * 2;", "*(volatile uint8_t *)out = secret[0] << 1;", [], 0),
        ("", "out[0] = !(secret[0] | secret[1] | secret[2] | secret[3]);", ["wrong"], 0),
        ("lb_random(out, 8);", "lb_random(out, 16);", [], 1),
    ],
    ids=["rewritten", "differs on the secret zero", "randomised"],
)
def test_outputs_are_compared_where_that_says_something(tmp_path, old, new, regressions, notices):
    sides = write(tmp_path / "old", project(old)), write(tmp_path / "new", project(new))
    [entry] = entries("compare", *sides, "--checks=verify", status=len(regressions)).values()
    assert (entry["regressions"], len(entry["notices"])) == (regressions, notices)


def test_a_second_leak_in_a_function_is_new():
    sides = (CASES / "accept-one-finding" / side for side in ("old", "new"))
    [entry] = entries("compare", *sides, "--checks=flow", status=1).values()
    assert "leak" in entry["regressions"]
    assert [finding["line"] for finding in entry["findings"]] == [9]


def finding(line, source):
    place = {"file": "a.c", "function": "f", "line": line, "source": source}
    return FlowFinding(kind="address", engines=["taint"], **place)


def test_a_key_outlasts_layout_and_counts_lines_that_read_alike():
    [key] = by_key([finding(3, "x = t[s];")])
    assert list(by_key([finding(9, "x=t[ s ]; /* moved */"), finding(9, "x=t[s];")])) == [key]
    assert len(by_key([finding(3, "x = t[s];"), finding(4, "x = t[s];")])) == 2
    assert is_among(key, ["flow address a.c f"]) and not is_among(key, ["flow address a.c g"])


def test_a_verdict_that_is_lost_fails_a_comparison(tmp_path):
    """The new code gives the same answers, but no longer reads the secret."""
    old = write(tmp_path / "old", project("*(const volatile uint8_t *)secret;"))
    text = said("compare", old, write(tmp_path / "new", project("")), "--checks=flow", status=1)
    assert "flow went from no-leak-found to inconclusive" in text


def test_memory_that_moves_to_the_heap_is_still_counted():
    sides = (CASES / "heap" / side for side in ("old", "new"))
    [entry] = entries("compare", *sides, "--checks=size", status=1).values()
    assert entry["reasons"] == {"larger": "its heap grew from 0 to 65,536 bytes"}


@pytest.mark.slow
def test_a_heap_that_can_no_longer_be_counted_is_noted(tmp_path):
    old, new = (write(tmp_path / x, project("", flags=[x])) for x in ("-O2", "-static"))
    [entry] = entries("compare", old, new, "--checks=size", status=0).values()
    assert entry["notices"] == ["its heap can no longer be counted, and was not compared"]


@pytest.mark.parametrize(
    ("body", "flags", "peak"),
    [
        (
            "kept = calloc(10, 10); kept = realloc(kept, 300); free(kept); free(kept = malloc(9));",
            [],
            300,
        ),
        (
            'kept = aligned_alloc(64, 128); kept = strdup("abc");',
            [],
            132,
        ),
        ("for (int i = 0; i < 2; i++) munmap(mmap(0, 8192, 3, 0x22, -1, 0), 8192);", [], 8192),
        ("munmap(mremap(mmap(0, 4096, 3, 0x22, -1, 0), 4096, 65536, 1), 65536);", [], 65536),
        ("kept = sbrk(4096); sbrk(-4096);", [], 4096),
        (
            "for (int i = 0; i < 4; i++) "
            "kept = malloc(100), explicit_bzero(kept, malloc_usable_size(kept)), free(kept);",
            [],
            100,
        ),
        ("", ["-static"], None),
    ],
)
def test_the_heap_is_the_peak_of_a_call(body, flags, peak):
    headers = "malloc", "stdlib", "string", "sys/mman", "unistd"
    before = "".join(f"#include <{header}.h>\n" for header in headers)
    flags = [*flags, "-D_GNU_SOURCE"]
    before += "void *volatile kept;"
    before += "int lb_init(void) { kept = malloc(5000); return 0; }"
    assert checks_of(project(body, before, flags=flags), "size").size.heap_bytes == peak
