"""The caveats that go with a variant wherever it is shown, and the tone of each verdict."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from ladderboard.report import BenchResult, FlowResult, TimingResult, VariantReport, VerifyResult
from ladderboard_dashboards.formats import counted

Tone = Literal["good", "bad", "warn", "busy", "plain"]

_TONES: dict[Tone, tuple[str, ...]] = {
    "good": ("passed", "correct", "no-leak-found", "upheld"),
    "bad": ("failed", "wrong", "crashed", "timed-out", "build-failed", "leak", "refuted"),
    "warn": ("error", "inconclusive", "unchecked"),
    "busy": ("queued", "running"),
}


class Mark(NamedTuple):
    label: str
    tone: Tone
    meaning: str


def tone(verdict: str) -> Tone:
    return next((name for name, verdicts in _TONES.items() if verdict in verdicts), "plain")


def marks(variant: VariantReport) -> list[Mark]:
    """What a reader must know before comparing this variant's figure with another."""
    verify, bench, timing = variant.checks.verify, variant.checks.bench, variant.checks.timing
    found = []
    if isinstance(timing, TimingResult) and timing.verdict == "leak":
        found.append(Mark("leaky", "bad", "Its running time depends on the secret."))
    elif isinstance(flow := variant.checks.flow, FlowResult) and flow.findings:
        found.append(Mark("leaky", "bad", "A branch, an address or a division follows the secret."))
    if isinstance(verify, VerifyResult) and verify.failed_edge_cases:
        label = "fails " + counted(len(verify.failed_edge_cases), "edge case")
        found.append(Mark(label, "warn", "It is right on random inputs, but not on all inputs."))
    if isinstance(verify, VerifyResult) and verify.verdict == "unchecked":
        found.append(Mark("unchecked", "warn", "There is nothing to judge its answers by."))
    if isinstance(bench, BenchResult) and bench.noisy:
        found.append(Mark("noisy", "warn", "Too few samples were taken on a quiet core."))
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
    """Each mark that any of the variants has, once."""
    return list(dict.fromkeys(mark for variant in variants for mark in marks(variant)))
