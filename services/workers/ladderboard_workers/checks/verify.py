"""Is every answer right?"""

import statistics
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice, zip_longest

from ladderboard.known_answers import shipped_cases
from ladderboard.operations import Case
from ladderboard.operations.base import as_row
from ladderboard.report import FailedCase, VerifyResult
from ladderboard_workers.checks.subject import Budget, Finding, Subject
from ladderboard_workers.errors import Fault
from ladderboard_workers.targets.native.program import CALL_SECONDS, Program

_TOLERATED_HANG = 50  # times the longest call so far, for a case that is allowed to hang


def verify(subject: Subject, budget: Budget) -> Finding:
    """The budget bounds the cases past those that every variant must pass."""
    with closing(_Trial(subject)) as trial:
        try:
            for case in _cases(subject, budget.seconds):
                trial.run(case)
        except Fault as fault:
            return Finding(
                VerifyResult(verdict=fault.verdict, cases=trial.cases, message=str(fault))
            )
    subject.failed_cases = {failed.case for failed in trial.failed}
    subject.call_seconds = statistics.median(trial.seconds)
    return Finding(
        VerifyResult(verdict="correct", cases=trial.cases, failed_edge_cases=trial.failed)
    )


def _cases(subject: Subject, seconds: float) -> Iterator[Case]:
    operation = subject.operation
    random, edges = operation.random_cases(), operation.edge_cases()
    fixed = operation.fixed_secret_cases()
    yield from islice(random, 2)
    yield from islice(edges, 2)
    if not subject.variant.settings.edge_cases:  # timing must know which of these to avoid
        yield from fixed
    yield from subject.supplied_cases
    known = chain(shipped_cases(operation.curve, operation.name), fixed)
    if subject.variant.settings.edge_cases:
        yield from _mixed(Budget(seconds), random, edges, known)
    else:  # hangs that are tolerated must not take the time of the cases that decide
        yield from _mixed(Budget(seconds), random)
        yield from _mixed(Budget(seconds), edges, known)


def _mixed(budget: Budget, *kinds: Iterator[Case]) -> Iterator[Case]:
    """In turn while the budget lasts, so that a slow variant gets some of each kind."""
    for case in filter(None, chain.from_iterable(zip_longest(*kinds))):
        if budget.left() <= 0:
            return
        yield case


class _Trial:
    def __init__(self, subject: Subject) -> None:
        self.cases = 0
        self.failed: list[FailedCase] = []
        self.seconds: list[float] = []
        self._subject = subject
        self._program: Program | None = None

    def run(self, case: Case) -> None:
        tolerated = case.edge and not self._subject.variant.settings.edge_cases
        limit = (
            min(0.5 + _TOLERATED_HANG * max(self.seconds), CALL_SECONDS)
            if tolerated
            else CALL_SECONDS
        )
        self._program = self._program or self._subject.build.start()
        self.cases += 1
        try:
            inputs = [as_row(value)[None] for value in case.inputs]
            calls = self._program.call(inputs, case.count, seconds=limit)
            self._subject.judge(case, calls.outputs.tobytes())
        except Fault as fault:
            message = f"on {case.name}, {fault}"
            if not tolerated:
                raise Fault(fault.verdict, message) from None
            self.failed.append(FailedCase(case=case.name, verdict=fault.verdict, message=message))
            self.close()
        else:
            self.seconds.append(calls.seconds)

    def close(self) -> None:
        if self._program:
            self._program.close()
        self._program = None
