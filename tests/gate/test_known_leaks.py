"""A finding that is known, or accepted, must hide nothing else from a gate."""

import subprocess

from ladderboard.exit_status import is_unsettled
from ladderboard.plan import make_plan
from ladderboard.regressions import Thresholds, worse
from ladderboard.submission.variants import read_variants
from ladderboard_cli import gate
from ladderboard_workers.checks import flow as flow_check
from ladderboard_workers.host import this_host
from ladderboard_workers.regressions.compare import compare
from ladderboard_workers.regressions.gate import Gate
from ladderboard_workers.targets.native.flow.translation import Translation
from tests.gate.commands import project
from tests.support.flow import handling
from tests.support.submissions import evaluated

KNOWN = "sink = table[secret[0]];\n"
LIBRARY = """volatile char table[256];
__attribute__((noinline)) int a(int at) { return table[at]; }
__attribute__((noinline)) int b(int at) { return table[at ^ 1]; }
int both(const unsigned char *secret) { return a(secret[0]) + b(SECOND); }
"""


def compared(old, new, check="flow"):
    [before], [after] = map(read_variants, (old, new))
    plan = make_plan([check], "quick", 1, 1)
    return compare(before, after, plan, this_host(), Thresholds(1, 5), gate=Gate()).comparison


def test_a_further_leak_in_a_library_without_lines_is_neither_known_nor_accepted(tmp_path):
    def calling(second, **keys):
        (tmp_path / "lib.c").write_text(LIBRARY.replace("SECOND", second))
        subprocess.run(["gcc", "-O2", "-c", "lib.c"], cwd=tmp_path, check=True)
        body = "int both(const uint8_t *); sink = both(secret);"
        tree = handling(body, sources=["code.c", "lib.o"], **keys)
        tree["lib.o"] = (tmp_path / "lib.o").read_bytes()
        return evaluated(tree, "flow", budget=1)[0]

    entry = {"function": "lb_custom", "max_lines": 1, "reason": "a is reviewed"}
    old, new = calling("0"), calling("secret[1]", accepted=[entry])
    assert [found.callees for found in new.checks.flow.findings] == [["a", "b"]]
    assert (list(worse(old, new, 5)), list(worse(new, old, 5))) == (["leak"], [])


def test_a_known_leak_does_not_end_the_search_for_rare_paths(monkeypatch):
    monkeypatch.setattr(flow_check, "BASE_INSTRUCTIONS", 1)
    rare = "if (public_input[0] == 77)\n sink = table[secret[1]];"
    entry = compared(handling(KNOWN), handling(KNOWN + rare))
    assert [found.line for found in entry.findings] == [7]


def test_a_known_leak_does_not_excuse_code_that_was_not_examined(monkeypatch):
    monkeypatch.setitem(Translation.call.__kwdefaults__, "max_instructions", 10_000)
    lost = "for (int i = 0; i < 100000; i++) sink++;"
    entry = compared(handling(KNOWN), handling(KNOWN + lost))
    assert entry.regressions == ["inconclusive"]
    assert (is_unsettled(entry.old), is_unsettled(entry.new)) == (False, True)


def test_a_claim_that_another_kind_of_leak_leaves_untested_is_not_settled():
    tree = handling("if (secret[0] & 1) sink = 1;", claims=["constant-index"])
    report, _ = evaluated(tree, "flow", budget=1)
    assert report.claims == {"constant-index": "untested"} and is_unsettled(report)


def test_a_claim_that_loses_its_accepted_entry_is_newly_refuted():
    reviewed = handling(KNOWN, accepted=[{"function": "lb_custom", "reason": "reviewed"}])
    entry = compared(reviewed, handling(KNOWN))
    assert entry.failures == ["the claim constant-time is refuted"]

    changed = {"regressions": ["wrong"], "reasons": {"wrong": "its outputs differ"}}
    intended = [gate.Acceptance("*", ["wrong"])]
    assert gate.with_accepted(entry.model_copy(update=changed), intended).failures


def test_an_entry_that_the_change_adds_is_shown_to_its_reviewer():
    reviewed = handling(KNOWN, accepted=[{"function": "lb_custom", "reason": "reviewed"}])
    [notice] = [x for x in compared(handling(""), reviewed).notices if "[[accepted]]" in x]
    assert notice.endswith('function = "lb_custom"')
    assert compared(reviewed, reviewed).notices == []


def test_outputs_are_compared_at_every_length():
    def hashing(tail):
        tree = project(f"out[0] = secret[0] + {tail};", lengths=[64, 7], message_in=["public"])
        source = tree["toy.c"].replace(b"lb_custom", b"lb_custom_message")
        return tree | {"toy.c": source.replace(b"public_input)", b"public_input, size_t length)")}

    entry = compared(hashing("0"), hashing("length % 8"), "verify")
    assert "length = 7" in entry.reasons["wrong"]
