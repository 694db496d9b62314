"""What the command `compare` does beyond the comparisons of a schedule."""

from ladderboard.registry import CHECK_SPECS
from ladderboard.regressions import passes, same_binary, verdict_of
from ladderboard.report import CheckName, FlowResult, VariantReport
from ladderboard.report.comparison import Comparison, Regression
from ladderboard.same_code import code_key, with_results_of
from ladderboard_workers.checks.same_answers import first_difference
from ladderboard_workers.errors import EvaluationError, Unavailable
from ladderboard_workers.evaluate import Evaluation


class Gate:
    """One serves all the variants of a command."""

    def __init__(self) -> None:
        self._compared: dict[object, Comparison] = {}

    def remember(self, comparison: Comparison) -> None:
        assert comparison.new
        if key := _pair_key(comparison.old, comparison.new):
            self._compared[key] = comparison

    def repeated(self, old: VariantReport | None, new: VariantReport) -> Comparison | None:
        """Give the comparison of an earlier cell, if both its sides had the code of these."""
        if not (earlier := self._compared.get(_pair_key(old, new))):
            return None
        assert earlier.new
        sides = {"new": with_results_of(new, earlier.new), "name": new.name}
        if old and earlier.old:
            sides["old"] = with_results_of(old, earlier.old)
        return earlier.model_copy(update=sides)

    def losses(self, old: Evaluation, new: Evaluation) -> tuple[dict[Regression, str], list[str]]:
        """Find changed outputs and lost verdicts. What fails nothing comes as notices."""
        found: dict[Regression, str] = {}
        notices: list[str] = []
        if not (passes(old.report) and passes(new.report) and old.context and new.context):
            return found, notices
        if verdict_of(new.report) == "unchecked" and not same_binary(old.report, new.report):
            try:
                if difference := first_difference(old.context, new.context):
                    found["wrong"] = difference
            except (Unavailable, EvaluationError) as reason:
                notices.append(f"its outputs have no reference, and were not compared: {reason}")
        reviewed = set(map(str, old.context.variant.settings.accepted))
        notices += [
            f"the change adds an [[accepted]] entry, which needs review: {entry}"
            for entry in new.context.variant.settings.accepted
            if str(entry) not in reviewed
        ]
        heaps = [getattr(side.report.checks.size, "heap_bytes", None) for side in (old, new)]
        if heaps[0] is not None and heaps[1] is None:
            notices.append("its heap can no longer be counted, and was not compared")
        lost: list[str] = []
        for name, state in without_verdict(new.report).items():
            if old.report.progress().checks.get(name) == "no-leak-found":
                # A neighbour alone can take the verdict of a check that is timed.
                is_chance = CHECK_SPECS[name].reserves_cores and state == "inconclusive"
                is_chance |= same_binary(old.report, new.report) and state == "inconclusive"
                (notices if is_chance else lost).append(
                    f"{name} went from no-leak-found to {state}"
                )
        if _hides_more(old.report, new.report):
            lost.append("beside the known leaks, flow leaves out more than it did")
        if lost:
            found["inconclusive"] = "; ".join(lost)
        return found, notices


def without_verdict(variant: VariantReport) -> dict[CheckName, str]:
    """List a verified variant's checks for leaks that were inconclusive or skipped."""
    states = variant.progress().checks.items() if passes(variant) else ()
    return {
        name: state
        for name, state in states
        if CHECK_SPECS[name].decides and state in ("inconclusive", "skipped")
    }


def _hides_more(old: VariantReport, new: VariantReport) -> bool:
    """Whether code that leaked already now has more that `flow` did not examine, or list."""
    before, after = old.checks.flow, new.checks.flow
    if not (isinstance(before, FlowResult) and isinstance(after, FlowResult) and before.findings):
        return False
    return before.is_complete > after.is_complete or after.more_findings > before.more_findings


def _pair_key(old: VariantReport | None, new: VariantReport) -> object:
    """The old side drops the checks that it does not need, so only its hash is asked."""
    before = old and old.build and old.build.code_sha256
    after = code_key(new)
    return (before, after) if after and (before or not old) else None
