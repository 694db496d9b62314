"""Evaluates one variant. `ladderboard run` and the workers share this, and nothing else."""

import errno
import logging
from collections.abc import Callable, Iterable
from contextlib import ExitStack

from ladderboard.errors import BadInput
from ladderboard.known_answers import KnownAnswer, supplied_cases
from ladderboard.operations import OPERATIONS
from ladderboard.plan import Plan
from ladderboard.report import CheckName, Evidence, NoResult, Result, VariantReport, VerifyResult
from ladderboard.submission.variants import Variant
from ladderboard.verdicts import close_unfinished, with_results
from ladderboard_workers.checks import CHECKS
from ladderboard_workers.checks.subject import Budget, Subject
from ladderboard_workers.errors import EvaluationError, Fault, Unavailable
from ladderboard_workers.host import Host
from ladderboard_workers.targets.native.build import native_build

logger = logging.getLogger(__name__)

Samples = dict[Evidence, bytes]


def evaluate(
    variant: Variant,
    plan: Plan,
    host: Host,
    on_progress: Callable[[VariantReport], None] = lambda report: None,
    known_answers: Iterable[KnownAnswer] = (),
) -> tuple[VariantReport, Samples]:
    """Builds the variant and runs the plan's checks. Whatever the submission does is a result."""
    evaluation = _Evaluation(variant, plan, host, on_progress)
    with ExitStack() as held:
        evaluation.run(held, known_answers)
    return evaluation.report, evaluation.samples


class _Evaluation:
    def __init__(
        self, variant: Variant, plan: Plan, host: Host, on_progress: Callable[[VariantReport], None]
    ) -> None:
        self.report = variant.queued(plan.checks).model_copy(update={"testbed": host.clock.testbed})
        self.samples: Samples = {}
        self._variant, self._plan, self._host = variant, plan, host
        self._on_progress = on_progress
        self._seconds_left = plan.budget_seconds
        self._subject: Subject | None = None

    def run(self, held: ExitStack, known_answers: Iterable[KnownAnswer]) -> None:
        for name in self._plan.checks:
            self._record(name, NoResult(status="running"))
            self._on_progress(self.report)
            try:
                self._subject = self._subject or self._build(held, known_answers)
                self._record(name, self._check(name, self._subject))
            except Fault as fault:
                self._disqualify(name, fault)
            except Unavailable as reason:
                self._record(name, NoResult(status="skipped", reason=str(reason)))
            except (EvaluationError, BadInput) as reason:
                self._record(name, NoResult(status="error", reason=str(reason)))
            except (ArithmeticError, LookupError, OSError, ValueError) as error:
                logger.exception("%s of %s failed", name, self.report.title)
                self._record(name, NoResult(status="error", reason=_own_fault(error)))
            verify = self.report.checks.verify
            if not isinstance(verify, VerifyResult) or not verify.passed:
                self.report = close_unfinished(self.report, _because_of(verify))
                return

    def _build(self, held: ExitStack, known_answers: Iterable[KnownAnswer]) -> Subject:
        variant, host = self._variant, self._host
        cases = list(supplied_cases(variant, known_answers))
        operation = OPERATIONS[variant.settings.operation](variant.curve, self._plan.seed)
        build = held.enter_context(native_build(variant, operation, host))
        try:
            build.compile()
        finally:
            self.report = self.report.model_copy(update={"build": build.description})
        return Subject(variant, operation, build, host, cases)

    def _check(self, name: CheckName, subject: Subject) -> Result:
        if name not in CHECKS:
            raise Unavailable(f"this version has no {name} check")
        check = CHECKS[name]
        later = self._plan.checks[self._plan.checks.index(name) :]
        weights = sum(CHECKS[each].weight for each in later if each in CHECKS)
        share = self._seconds_left * check.weight / weights if check.weight else None
        budget = Budget(self._plan.budget_seconds if share is None else share)
        result, samples, _ = check.run(subject, budget)
        if check.weight:
            self._seconds_left -= budget.spent()
        if samples:
            self.samples[name] = samples
        return result

    def _disqualify(self, name: CheckName, fault: Fault) -> None:
        """Code that goes wrong in any check fails `verify`, and keeps no figure."""
        verify = self.report.checks.verify
        failed = VerifyResult(
            verdict=fault.verdict,
            cases=verify.cases if isinstance(verify, VerifyResult) else 0,
            message=str(fault)
            if name == "verify"
            else f"while it was being measured by {name}, {fault}",
        )
        results: dict[CheckName, Result | NoResult] = dict.fromkeys(
            self._plan.checks, _because_of(failed)
        )
        self.report = with_results(self.report, results | {"verify": failed})
        self.samples.clear()

    def _record(self, name: CheckName, result: Result | NoResult) -> None:
        self.report = with_results(self.report, {name: result})


def _own_fault(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk of the machine that evaluates is full"
    return f"internal error: {error!r}"


def _because_of(verify: VerifyResult | NoResult | None) -> NoResult:
    if isinstance(verify, NoResult):
        return NoResult(status="skipped", reason=f"it was not verified: {verify.reason}")
    return NoResult(status="skipped", reason="it failed verify")
