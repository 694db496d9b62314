"""A check is a function of a built variant and a budget, which returns one typed result."""

from collections.abc import Callable
from typing import NamedTuple

from ladderboard.report import CheckName
from ladderboard_workers.checks.bench import bench
from ladderboard_workers.checks.size import size
from ladderboard_workers.checks.subject import Budget, Finding, Subject
from ladderboard_workers.checks.timing import timing
from ladderboard_workers.checks.verify import verify


class Check(NamedTuple):
    run: Callable[[Subject, Budget], Finding]
    weight: int
    """Its claim on the budget that is left. With 0, it has a budget of the same size to itself."""


CHECKS: dict[CheckName, Check] = {
    "verify": Check(verify, weight=0),
    "bench": Check(bench, weight=2),
    "size": Check(size, weight=0),
    "timing": Check(timing, weight=3),
}
