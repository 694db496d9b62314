"""[[accepted]], and the command that writes it."""

import json

import pytest

from ladderboard.errors import BadInput
from ladderboard.report import EngineRun, FlowFinding, FlowResult, Unexamined
from ladderboard.submission.manifest_schema import Accepted
from ladderboard.submission.variants import read_variants
from ladderboard_workers.checks import flow as flow_check
from ladderboard_workers.checks.flow.accepted import with_accepted
from tests.gate.commands import case, entries, project, said
from tests.own_code.examples import checks_of

FINDING = FlowFinding(
    kind="address",
    engines=["taint"],
    function="f.isra.0",
    file="src/a.c",
    line=3,
    source="x = t[s];",
)
ENTRY = Accepted(function="f", reason="public")


def result(findings=(FINDING,), message=None, **fields):
    run = EngineRun(timed_binary=True, method="translation", message=message)
    engines = {"engines": ["taint"], "taint": run, "trace": run}
    return FlowResult(verdict="leak", findings=findings, declassified=[], **engines, **fields)


@pytest.mark.parametrize(
    ("keys", "function", "matches"),
    [
        ({"function": "f", "kind": "address", "source": "t[ s ]", "file": "a.c"}, "f.isra.0", True),
        ({"file": "src\\a.c"}, "f", True),
        ({"function": "at"}, "toy::Box<char>::at(char) const", True),
        ({"function": "pick"}, "int toy::pick<4>(int)", True),
        ({"function": "tables::look_up"}, "app::tables::look_up", True),
        ({"function": "f"}, "off", False),
        ({"function": "Box"}, "toy::Box::at(char)", False),
        ({"function": "f", "kind": "branch"}, "f", False),
        ({"function": "f", "source": "t[k]"}, "f", False),
        ({"function": "f", "file": "b/a.c"}, "f", False),
    ],
)
def test_each_key_narrows_an_entry(keys, function, matches):
    flow = result([FINDING.model_copy(update={"function": function})])
    flow = with_accepted(flow, [Accepted(**keys, reason="public")], "src")
    assert flow.verdict == ("no-leak-found" if matches else "leak")
    assert [len(flow.accepted), len(flow.findings), len(flow.unmatched)] == [
        matches,
        *[not matches] * 2,
    ]


@pytest.mark.parametrize(
    ("flow", "verdict"),
    [
        (result(message="lost", unexamined=[Unexamined(reason="lost")]), "inconclusive"),
        (result(more_findings=1), "leak"),
        (result([], "suspects", suspects=[FINDING]), "no-leak-found"),
        (result([], "suspects", suspects=[FINDING] * 200), "inconclusive"),
        (
            result([], "lost", suspects=[FINDING], unexamined=[Unexamined(reason="lost")]),
            "inconclusive",
        ),
    ],
)
def test_accepting_clears_nothing_that_was_not_examined(flow, verdict):
    assert with_accepted(flow, [ENTRY], ".").verdict == verdict


def test_a_copy_of_an_accepted_line_is_not_accepted():
    twice, entry = [FINDING, FINDING.model_copy(update={"line": 4})], dict(ENTRY) | {"max_lines": 1}
    assert len(with_accepted(result(twice), [Accepted(**entry)], ".").findings) == 2


def test_an_accepted_finding_does_not_end_the_search_for_rare_paths(monkeypatch):
    monkeypatch.setattr(flow_check, "BASE_INSTRUCTIONS", 1)
    body = "out[0] = table[secret[0]];\nif (public_input[0] == 77)\n out[1] = table[secret[1]];"
    tree = project(
        body, "volatile uint8_t table[256];", accepted=[{"source": "out[0]", "reason": "x"}]
    )
    assert [finding.line for finding in checks_of(tree, "flow").flow.findings] == [7]


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"function": "f"}, "reason: this key is required"),
        ({"function": "f", "reason": " "}, "give some text"),
        ({"kind": "branch", "reason": "all"}, "which finding it is"),
        ({"function": "f", "reason": "r", "claims": []}, "belongs at the top"),
    ],
)
def test_a_bad_entry_is_named(entry, words):
    with pytest.raises(BadInput, match=words):
        read_variants(project("", accepted=[entry]))


def test_one_line_is_accepted_and_the_next_fails_both_commands(tmp_path):
    old, new = (case("accept-one-finding/" + side, tmp_path) for side in ("old", "new"))
    waiver, stale = (
        'known_refuted = ["constant-time"]\n',
        '[[accepted]]\nfile = "b.c"\nreason = "x"\n',
    )
    manifest = old / "ladderboard.toml"
    manifest.write_text("# kept\n" + manifest.read_text().replace(waiver, "") + stale)
    said("accept", old, "--reason", "<b>reviewed</b>", status=0)
    assert manifest.read_text().startswith("# kept\n")
    (new / manifest.name).write_text("defines = { NEW_LEAK = 1 }\n" + manifest.read_text())
    (new / "toy.c").write_text("\n" + (new / "toy.c").read_text())

    files = {name: tmp_path / name for name in ("html", "sarif", "markdown", "junit")}
    options = [f"--{name}={file}" for name, file in files.items()]
    text = said("run", old, "--checks=flow", "--strict", *options, status=0)
    assert 'accepts nothing: file = "b.c"' in text and "accepted: <b>reviewed</b>" in text
    assert all("reviewed" in file.read_text() for file in files.values())
    assert "<b>reviewed" not in files["html"].read_text()
    [suppressed] = json.loads(files["sarif"].read_text())["runs"][0]["results"]
    assert suppressed["suppressions"][0]["justification"] == "<b>reviewed</b>"

    flow = entries("run", new, "--checks=flow", status=1)["default"]["checks"]["flow"]
    assert [[found["line"] for found in flow[name]] for name in ("accepted", "findings")] == [
        [8],
        [10],
    ]
    assert (
        "leak" in entries("compare", old, new, "--checks=flow", status=1)["default"]["regressions"]
    )


def test_the_printed_options_let_every_cell_pass(tmp_path):
    old, new = (case("accept-one-finding/old", tmp_path / side) for side in ("old", "new"))
    manifest = old / "ladderboard.toml"
    cells = 'matrix = { flags = [["-O1"], ["-O2"]] }\n' + manifest.read_text()
    manifest.write_text(cells)
    (new / manifest.name).write_text("defines = { NEW_LEAK = 1 }\n" + cells)
    command = ("compare", old, new, "--checks=flow")
    lines = said(*command, status=1).splitlines()
    [option] = [line.split() for line in lines if line.startswith("  --accept")]
    assert "no leak is new" not in said(*command, *option, status=0)
    assert "no leak is new" in said("compare", old, old, "--checks=flow", status=0)
    hint = said("accept", old, "--reason=x", "--only=elsewhere", status=0)
    assert "not accepted yet are in lb_custom" in hint
