"""The caveats that go with a variant wherever it is shown, and the tone of each verdict."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from ladderboard.report import BenchResult, FlowResult, VariantReport, VerifyResult
from ladderboard.text import shorten
from ladderboard_dashboards.accessors import leakage, verdict
from ladderboard_dashboards.formats import counted, cycle_model

Tone = Literal["good", "bad", "warn", "busy", "plain"]

_TONES: dict[Tone, tuple[str, ...]] = {
    "good": ("passed", "correct", "no-leak-found", "upheld", "faster", "holds"),
    "bad": (
        *("failed", "wrong", "crashed", "timed-out", "build-failed"),
        *("leak", "refuted", "slower", "reversed"),
    ),
    "warn": ("error", "incomplete", "inconclusive", "unchecked", "noisy"),
    "busy": ("queued", "running"),
}
_TONE_OF = {verdict: name for name, verdicts in _TONES.items() for verdict in verdicts}


class Mark(NamedTuple):
    label: str
    tone: Tone
    meaning: str


def tone(outcome: str) -> Tone:
    return _TONE_OF.get(outcome, "plain")


def marks(variant: VariantReport) -> list[Mark]:
    """What a reader must know before comparing this variant's figure with another."""
    verify, bench = variant.checks.verify, variant.checks.bench
    found = []
    if leakage(variant) == "leak":
        meaning = "Its running time, a branch, an address or a division follows the secret."
        found.append(Mark("leaky", "bad", meaning))
    if isinstance(flow := variant.checks.flow, FlowResult) and flow.accepted:
        reasons = "; ".join(dict.fromkeys(finding.reason for finding in flow.accepted))
        meaning = f"Its author has accepted findings of flow: {shorten(reasons, 600)}"
        found.append(Mark(f"{len(flow.accepted)} accepted", "warn", meaning))
    if verdict(variant, "power") == "leak":
        found.append(Mark("power leak", "warn", "A test of its power traces found a leak."))
    if verdict(variant, "faults") == "leak":
        found.append(
            Mark("safe errors", "warn", "Whether a fault spoils the answer depends on the secret.")
        )
    if isinstance(verify, VerifyResult) and verify.failed_edge_cases:
        label = "fails " + counted(len(verify.failed_edge_cases), "edge case")
        found.append(Mark(label, "warn", "It is right on random inputs, but not on all inputs."))
    if isinstance(verify, VerifyResult) and verify.verdict == "unchecked":
        found.append(Mark("unchecked", "warn", "There is nothing to judge its answers by."))
    if isinstance(bench, BenchResult) and bench.noisy:
        found.append(Mark("noisy", "warn", "Too few samples were taken on a quiet core."))
    if isinstance(bench, BenchResult) and bench.model:
        label = f"modelled ±{bench.model.error_percent:g} %"
        found.append(Mark(label, "plain", cycle_model(bench.model)))
    if variant.claims.get("validates-point") == "upheld":
        meaning = "Its cycles include refusing points off the curve or outside the subgroup."
        found.append(Mark("validates", "good", meaning))
    if variant.coordinates == "x":
        found.append(Mark("x-only", "plain", "It computes only x of the result."))
    if variant.busy_threads:
        meaning = "It keeps more threads busy than it declares, so it has no figure."
        found.append(Mark(f"{variant.busy_threads} threads busy", "bad", meaning))
    elif variant.threads > 1:
        label = counted(variant.threads, "thread")
        found.append(Mark(label, "plain", "Its figure is the latency of a call on several cores."))
    return found


def marks_among(variants: Iterable[VariantReport]) -> list[Mark]:
    """Each kind of mark that any of the variants has, once."""
    return list({mark.meaning: mark for variant in variants for mark in marks(variant)}.values())
