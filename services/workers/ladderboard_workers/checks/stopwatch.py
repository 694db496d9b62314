"""Timed calls on a reserved core, in processes that come and go, with their answers audited."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ladderboard.operations import Case, Rows
from ladderboard_workers.checks.subject import Budget, Subject
from ladderboard_workers.errors import EvaluationError, Unavailable
from ladderboard_workers.host.cores import Reservation, physical_cores, reserve_core
from ladderboard_workers.targets.native.exchange import most_calls
from ladderboard_workers.targets.native.program import CALL_SECONDS, Calls, Program
from ladderboard_workers.targets.native.slices import (
    CHAIN_CYCLES,
    Slices,
    read_slices,
    ticks_per_second,
)

REQUEST_SECONDS = 0.05

_SLICE_CYCLES = 8 * CHAIN_CYCLES
_MOST_SLICE_CALLS = 256
_AUDIT_SHARE = 0.05
_LEAST_AUDITS = 12
_LEAST_ACCOUNTED = 0.4


class Stopwatch:
    def __init__(self, subject: Subject, reservation: Reservation, purpose: int) -> None:
        self.rng = np.random.default_rng([subject.operation.seed, purpose])
        self._lowest_sentinel = subject.host.clock.lowest_sentinel()
        self.call_seconds = subject.call_seconds
        self._subject, self._reservation = subject, reservation
        self._program: Program | None = None
        self._call_cycles = float(_SLICE_CYCLES)
        self._bytes_per_call = 0
        self._start = time.monotonic()
        self._unaudited: list[tuple[tuple[bytes, ...], int, bytes]] = []
        self._audits, self._audit_seconds, self._requests = 0, 0.0, 0
        self._accounted = 0.0

    @property
    def floor(self) -> float:
        return self._subject.host.clock.floor(self._lowest_sentinel)

    def calls_per_request(self) -> int:
        """As many as take REQUEST_SECONDS, going by the last request."""
        return max(
            1, min(int(REQUEST_SECONDS / self.call_seconds), most_calls(self._bytes_per_call))
        )

    def time(self, inputs: list[Rows], count: int, least_slices: int = 1) -> tuple[Calls, Slices]:
        self._program = self._program or self._subject.build.start(self._reservation.cpu)
        size = len(inputs[0])
        most = min(_MOST_SLICE_CALLS, size // least_slices)
        slice_calls = max(1, min(int(_SLICE_CYCLES / self._call_cycles), most))
        limit = CALL_SECONDS + 10 * self.call_seconds * (size - 1)
        calls = self._program.call(inputs, count, slice_calls=slice_calls, seconds=limit)
        slices = read_slices(calls, ticks_are_cycles=bool(self._subject.host.clock.event))

        self.call_seconds = calls.seconds / size
        self._call_cycles = max(
            1.0, float(np.median(calls.ticks) * np.median(slices.cycles_per_tick))
        )
        self._bytes_per_call = sum(rows.shape[1] for rows in (*inputs, calls.outputs))
        self._accounted = max(self._accounted, ticks_per_second(calls))
        # The floor may have been learnt in a busy spell. These probes are not trusted, so they
        # count for this check alone.
        self._lowest_sentinel = min(self._lowest_sentinel, slices.level())
        self._pick(calls)
        while self._unaudited and self._audit_seconds < _AUDIT_SHARE * (
            time.monotonic() - self._start
        ):
            self._audit()
        return calls, slices

    def restart(self, *, move: bool = False) -> None:
        """The next calls are made in a fresh process, and perhaps on another core."""
        if self._program:
            self._program.close()
        self._program = None
        if move:
            self._reservation.move()

    def conclude(self) -> None:
        """Raises unless the timings can be trusted."""
        while self._unaudited and self._audits < _LEAST_AUDITS:
            self._audit()
        # A submission shares its process with the timer, so the total is checked from outside.
        share = self._accounted / self._subject.host.clock.ticks_per_second
        if self._requests > 2 and share < _LEAST_ACCOUNTED:
            raise EvaluationError(
                f"the timer in the program accounts for {share:.0%} of the time that it took"
            )

    def _pick(self, calls: Calls) -> None:
        """Code that skips its work shows in the fastest call; code that tires, in the last."""
        size = len(calls.ticks)
        picks = list(
            dict.fromkeys([int(self.rng.integers(size)), size - 1, int(calls.ticks.argmin())])
        )
        self._requests += 1
        turn = self._requests % len(picks)
        for call in picks[turn:] + picks[:turn]:
            self._unaudited.append(
                (calls.arguments(call), calls.count, calls.outputs[call].tobytes())
            )

    def _audit(self) -> None:
        start = time.monotonic()
        inputs, count, output = self._unaudited.pop()
        operation = self._subject.operation
        self._subject.judge(Case("timed", inputs, operation.answer(inputs, count), count), output)
        self._audits += max(1, len(output) // operation.output_size(1))
        self._audit_seconds += time.monotonic() - start


@contextmanager
def stopwatch(subject: Subject, budget: Budget, purpose: int) -> Iterator[Stopwatch]:
    """`purpose` gives each check its own inputs."""
    if (threads := subject.variant.settings.threads) > 1:
        cores = len(physical_cores())
        raise Unavailable(
            f"it needs {threads} cores, and this machine has {cores}"
            if cores < threads
            else "this version times no variant that has more than one thread"
        )
    with reserve_core() as reservation:
        budget.restart()
        watch = Stopwatch(subject, reservation, purpose)
        try:
            yield watch
            watch.conclude()
        finally:
            watch.restart()
