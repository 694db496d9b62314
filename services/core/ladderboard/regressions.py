"""In which ways one result of a variant is worse than another, apart from its speed."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from ladderboard.report import (
    AreaResult,
    FlowFinding,
    FlowResult,
    Identity,
    PowerResult,
    Result,
    SizeResult,
    TimingResult,
    VariantReport,
    VerifyResult,
)
from ladderboard.report.comparison import Regression
from ladderboard.report.regressions import Limits
from ladderboard.submission.variants import Variant
from ladderboard.text import shorten

CYCLES_PERCENT, SIZE_PERCENT = 1.0, 5.0

_SIZES = {
    "code_bytes": ("code", "bytes", 64),
    "stack_bytes": ("stack", "bytes", 256),
    "static_bytes": ("static memory", "bytes", 256),
    "gate_equivalents": ("area", "gate equivalents", 0),
    "memory_bits": ("RAM", "bits", 0),
}
"""With each, the growth that alignment alone can cause."""


class Thresholds(NamedTuple):
    """In per cent."""

    cycles: float
    size: float


def thresholds_of(variant: Variant, general: Limits, named: Mapping[str, Limits]) -> Thresholds:
    """The longest fitting name comes first, then the manifest, then `general`."""
    globs = sorted((x for x in named if is_named(variant.identity, x)), key=len, reverse=True)
    own = Limits(**dict(variant.settings.thresholds))
    is_rtl = variant.settings.is_rtl
    if is_rtl:  # its counts have no noise to allow for
        general = Limits(cycles=0, size=general.size)
    layers = [*map(named.__getitem__, globs), own, general]
    cycles = next((x.cycles for x in layers if x.cycles is not None), CYCLES_PERCENT)
    return Thresholds(cycles, next((x.size for x in layers if x.size is not None), SIZE_PERCENT))


def is_named(identity: Identity, glob: str) -> bool:
    whole = f"{identity.implementation}/{identity.variant}"
    names = [identity.variant, identity.implementation, whole]
    names += [f"{whole}/{identity.scheme}", f"{whole}/{identity.scheme}/{identity.operation}"]
    return any(name == glob or fnmatchcase(name, glob) for name in names)


def verdict_of(variant: VariantReport | None) -> str | None:
    return getattr(variant and variant.checks.verify, "verdict", None)


def passes(variant: VariantReport | None) -> bool:
    return verdict_of(variant) in ("correct", "unchecked")


def why_unverified(variant: VariantReport | None) -> str:
    return verdict_of(variant) or getattr(variant and variant.checks.verify, "reason", "")


def worse(old: VariantReport | None, new: VariantReport, size: float) -> dict[Regression, str]:
    """Each regression with its reason. Code that fails `verify` has no other."""
    verify = new.checks.verify
    if isinstance(verify, VerifyResult) and not verify.passed:
        return {
            "wrong": shorten(
                ("" if verify.verdict == "wrong" else f"{verify.verdict}: ")
                + (verify.message or ""),
                2000,
            )
        }
    found: dict[Regression, str] = {
        "larger": "; ".join(growth(old, new, size)) if old else "",
        "leak": "; ".join(new_leaks(old, new).values()),
        "wrong": _newly_failed_edges(old, new),
    }
    return {kind: shorten(reason, 2000) for kind, reason in found.items() if reason}


def growth(old: VariantReport, new: VariantReport, percent: float) -> Iterable[str]:
    sizes = [each.checks.size for each in (old, new)]
    if all(isinstance(each, SizeResult | AreaResult) for each in sizes):
        for name, (what, unit, slack) in _SIZES.items():
            before, after = (getattr(each, name, 0) for each in sizes)
            if after - before > max(before * percent / 100, slack):
                yield f"its {what} grew from {before:,.0f} to {after:,.0f} {unit}"


def leaks(variant: VariantReport) -> dict[str, str]:
    """Each sign of a leak, by a key that starts with its check and outlasts moved lines."""
    checks, found = variant.checks, dict[str, str]()
    if isinstance(checks.flow, FlowResult):
        found |= {_key(each): _described(each) for each in reversed(checks.flow.findings)}
    if isinstance(checks.timing, TimingResult) and checks.timing.verdict == "leak":
        found["timing"] = "its running time depends on the secret"
    if isinstance(checks.power, PowerResult):
        tests = (name for name, test in checks.power.tests if test.verdict == "leak")
        found |= {f"power {name}": f"the power test {name} finds a leak" for name in tests}
    return found


def new_leaks(old: VariantReport | None, new: VariantReport) -> dict[str, str]:
    """With nothing to hold it against, a leak counts only if it refutes a claim."""
    refuted = {claim for claim, outcome in new.claims.items() if outcome == "refuted"}
    signs = {
        key: text
        for key, text in leaks(new).items()
        if refuted - set(new.known_refuted)
        or (old and passes(old) and isinstance(getattr(old.checks, key.split()[0]), Result))
    }
    if not (old and passes(old)):
        return signs
    if same_binary(old, new) and any(not key.startswith("power") for key in leaks(old)):
        # Other secrets show other parts of a leak that is known.
        signs = {key: text for key, text in signs.items() if key.startswith("power")}
    had, fresh = leaks(old), set(map(_key, new_findings(old, new)))
    return {
        key: text
        for key, text in signs.items()
        if key not in had
        and (key in fresh or not key.startswith("flow"))
        and (key != "timing" or not _may_have_had_it(old, new))
    }


def new_findings(old: VariantReport | None, new: VariantReport) -> list[FlowFinding]:
    before, after = old and old.checks.flow, new.checks.flow
    if not isinstance(after, FlowResult):
        return []
    if not (isinstance(before, FlowResult) and before.findings):
        return after.findings
    # One engine sees places that the other cannot, so each is held against itself.
    known, engines = set(map(_key, before.findings)), set(before.engines)
    return [x for x in after.findings if _key(x) not in known and engines & set(x.engines)]


def still_leaks(variant: VariantReport, signs: Iterable[str]) -> bool:
    """A check that reached no answer does not show that its leak is gone."""
    checks = (getattr(variant.checks, sign.split()[0]) for sign in signs)
    unanswered = any(getattr(each, "verdict", "inconclusive") == "inconclusive" for each in checks)
    return unanswered or not leaks(variant).keys().isdisjoint(signs)


def same_binary(old: VariantReport, new: VariantReport) -> bool:
    hashes = {each.build and each.build.binary_sha256 for each in (old, new)}
    return len(hashes) == 1 and None not in hashes


def _may_have_had_it(old: VariantReport, new: VariantReport) -> bool:
    """Whether `flow` had shown a leak whose effect on time the old test was too blunt to see."""
    before, after = old.checks.timing, new.checks.timing
    if not any(key.startswith("flow") for key in leaks(old)):
        return False
    if not (isinstance(before, TimingResult) and isinstance(after, TimingResult)):
        return True
    largest = max((abs(each.difference_cycles) for each in after.classes), default=0)
    return before.detectable_cycles is None or largest < 2 * before.detectable_cycles


def _newly_failed_edges(old: VariantReport | None, new: VariantReport) -> str:
    before, after = (
        {x.case for x in getattr(each and each.checks.verify, "failed_edge_cases", ())}
        for each in (old, new)
    )
    # Other budgets try other cases, so only the first to fail is certain to be new.
    fresh = after if passes(old) and not before else ()
    return f"it now fails on edge cases: {', '.join(sorted(fresh))}" if fresh else ""


def _key(finding: FlowFinding) -> str:
    function = (finding.function or "").partition(".")[0]  # a compiler's clone is f.isra.0, say
    return f"flow {finding.kind} {finding.file} {function}"


def _described(finding: FlowFinding) -> str:
    place = f"{finding.file}:{finding.line}" if finding.file else "code without lines"
    inside = f", in {finding.function}" if finding.function else ""
    return f"a secret {finding.kind} at {place}{inside}"
