"""The lines below a report's verdict: who is right, which claims hold, and what is still open."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.text import Text

from ladderboard.exit_status import is_unanswered
from ladderboard.registry import deciding
from ladderboard.regressions import passes
from ladderboard.report import NoResult, Result, VariantReport, VerifyResult
from ladderboard.verdicts import basis_of
from ladderboard_cli.terminal.names import Names, grouped
from ladderboard_cli.terminal.screen import Screen, coloured
from ladderboard_dashboards.caveats import tone
from ladderboard_dashboards.formats import counted

_NAMED_IF_CLEAN = 6
_GRAVEST_FIRST = ("bad", "warn", "plain", "busy", "good")


class _Outcome(NamedTuple):
    subject: str
    verdict: str
    remark: str = ""


def print_summary(screen: Screen, variants: Sequence[VariantReport], names: Names) -> None:
    outcomes = grouped(variants, _outcomes)
    for outcome in sorted(outcomes, key=_gravity):
        limit = _NAMED_IF_CLEAN if tone(outcome.verdict) == "good" and not screen.verbose else None
        who = f": {names.of(outcomes[outcome], limit)}" if names.count > 1 else ""
        subject, verdict, remark = outcome
        screen.line(Text.assemble(f"{subject} ", coloured(verdict), remark, who), indent=2)


def _gravity(outcome: _Outcome) -> tuple[int, bool]:
    """What fails the run comes before a leak that is expected."""
    return _GRAVEST_FIRST.index(tone(outcome.verdict)), outcome.remark.startswith(",")


def _outcomes(variant: VariantReport) -> Iterator[_Outcome]:
    verify = variant.checks.verify
    if isinstance(verify, VerifyResult):
        failed = len(verify.failed_edge_cases)
        but = f", but for {counted(failed, 'edge case')}" if failed else ""
        yield _Outcome("verify", verify.verdict, but)
    elif verify:
        yield _Outcome("verify", verify.status, ", so nothing else ran")
    if not passes(variant):
        return
    for claim, outcome in variant.claims.items():
        basis = basis_of(claim, variant)
        remark = f" ({basis})" if basis else ""
        if not basis and variant.checks.requested().keys().isdisjoint(deciding(claim)):
            remark = f" (needs --checks {','.join(deciding(claim))})"
        elif claim in variant.known_refuted and outcome == "refuted":
            remark = f", as known{remark}"
        elif claim in variant.known_refuted and outcome == "upheld":
            remark += ", though it is in known_refuted"
        yield _Outcome(claim, outcome or "untested", remark)
    yield from _unclaimed_leaks(variant)
    for name, result in variant.checks.requested().items():
        if isinstance(result, NoResult) and result.applies is None:
            yield _Outcome(name, result.status)
        elif is_unanswered(result):
            is_partial = getattr(result, "verdict", None) == "leak"
            yield _Outcome(
                name, "inconclusive", " apart from the leak that it found" if is_partial else ""
            )
        elif isinstance(result, Result) and getattr(result, "noisy", False):
            yield _Outcome(name, "noisy")


def _unclaimed_leaks(variant: VariantReport) -> Iterator[_Outcome]:
    """Name the checks whose leak no refuted claim stands for."""
    refuted = [claim for claim, outcome in variant.claims.items() if outcome == "refuted"]
    covered = {check for claim in refuted for check in deciding(claim)}
    states = variant.progress().checks
    if checks := [name for name in states if states[name] == "leak" and name not in covered]:
        yield _Outcome(" and ".join(checks), "leak", ", which refutes no claim")
