"""Is every answer right?"""

import statistics
from contextlib import closing

from ladderboard.operations import Case
from ladderboard.operations.base import as_row
from ladderboard_workers.checks.subject import Budget, Finding, Subject
from ladderboard_workers.checks.trial import try_cases
from ladderboard_workers.errors import Fault
from ladderboard_workers.targets.native.program import CALL_SECONDS, Program

_TOLERATED_HANG = 50  # times the longest call so far, for a case that is allowed to hang


def verify(subject: Subject, budget: Budget) -> Finding:
    with closing(_Caller(subject)) as caller:
        result = try_cases(subject, budget.seconds, caller.attempt)
    if result.passed:
        subject.call_seconds = statistics.median(caller.seconds)
    return Finding(result)


class _Caller:
    def __init__(self, subject: Subject) -> None:
        self.seconds: list[float] = []
        self._subject = subject
        self._program: Program | None = subject.build.start()

    def attempt(self, case: Case, tolerated: bool) -> None:
        limit = (
            min(0.5 + _TOLERATED_HANG * max(self.seconds), CALL_SECONDS)
            if tolerated
            else CALL_SECONDS
        )
        try:
            self._program = self._program or self._subject.build.start()
            inputs = [as_row(value)[None] for value in case.inputs]
            calls = self._program.call(inputs, case.count, seconds=limit)
            self._subject.judge(case, calls.outputs.tobytes())
        except Fault:
            self.close()
            raise
        self.seconds.append(calls.seconds)

    def close(self) -> None:
        if self._program:
            self._program.close()
        self._program = None
