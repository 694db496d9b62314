"""What both engines are given, and what each gives back."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ladderboard.operations import Case, Rows
from ladderboard.report import EngineRun, FlowKind, Place
from ladderboard_workers.checks.subject import Subject

# The first two differ in every bit below the top one.
_ORDER = ("low-weight", "high-weight", "random-1", "short", "n-1", "random-2")


class Answer(NamedTuple):
    run: EngineRun
    findings: Sequence[tuple[FlowKind, Place]] = ()
    declassified: Sequence[Place] = ()
    suspects: bool = False
    """Whether it saw something that neither engine can clear."""

    @property
    def complete(self) -> bool:
        """Whether it followed whole calls, so that finding nothing means something."""
        return not self.run.message


def judge(subject: Subject, inputs: Sequence[Rows], output: bytes) -> None:
    """Raises Fault unless this is the output of the last of these calls."""
    values, count = tuple(rows[-1].tobytes() for rows in inputs), subject.operation.timing_count
    subject.judge(Case("", values, subject.operation.answer(values, count), count), output)


def calls(subject: Subject) -> Iterator[list[Rows]]:
    """One call at a time, with the same public inputs: a random secret, the fixed, and random."""
    operation = subject.operation
    rng, fixed = np.random.default_rng([operation.seed, 6]), operation.fixed_secrets()
    first = operation.draw(rng, 1, operation.timing_count)
    yield first
    usable = [
        fixed[name]
        for name in _ORDER
        if name in fixed and operation.secret_case_name(name) not in subject.failed_cases
    ]
    for secret in usable:
        inputs = [rows.copy() for rows in first]
        operation.fix_secret(inputs, np.array([True]), secret)
        yield inputs
    for _ in range(len(_ORDER) - len(usable)):
        fresh = zip(
            operation.arguments, operation.draw(rng, 1, operation.timing_count), first, strict=True
        )
        yield [new if name in operation.secrets else old for name, new, old in fresh]
