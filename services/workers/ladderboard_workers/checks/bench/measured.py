"""`bench` on a noisy clock: cycles from the calls that ran on a quiet core."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ladderboard.operations import Operation, Stream
from ladderboard.report import BenchResult
from ladderboard_workers.budget import Budget
from ladderboard_workers.checks.bench.estimate import (
    Estimate,
    SliceSamples,
    estimate,
    is_rough,
    mean,
    slope,
)
from ladderboard_workers.checks.bench.lengths import with_lengths
from ladderboard_workers.checks.bench.sampling import Columns, judge_slices, sample_process
from ladderboard_workers.checks.context import CheckOutput, Context, as_npz
from ladderboard_workers.targets.slices import BUSY_SHARE
from ladderboard_workers.targets.timer import Timer, TimingSession

ENOUGH_QUIET_SAMPLES = 300
ENOUGH_QUIET_CYCLES = 1.5e9
"""In all, of calls that were paused."""

ENOUGH_QUIET_PROCESSES = 8
QUICK_PROCESSES, QUICK_MARGIN = 5, 0.005
"""A quick run ends at fewer processes, if its interval is this narrow."""

_PLACEMENT_RATIO = 1.4
_CLOSING_SECONDS = 0.15


def bench_with_timer(context: Context, timer: Timer, budget: Budget) -> CheckOutput:
    operation = context.operation
    counts = operation.lengths or operation.bench_counts
    with timer.session(context.verified, budget, Stream.BENCH) as session:
        seconds = (budget.left() - _CLOSING_SECONDS) / len(counts)
        measured = []
        for count in counts:
            with budget.part(seconds) as part:
                measured.append(_measure(context, timer, session, count, part))
    samples = [samples_of(columns) for columns in measured]
    estimates = [estimate(each) for each in samples]
    cost = _unit_cost(operation, estimates)
    means = [Estimate(mean(each), 0, np.inf, noisy=False) for each in samples]
    raw = _joined(measured)
    digits = 0 if cost.cycles >= 10_000 else 2
    result = BenchResult(
        cycles=round(cost.cycles, digits),
        ci95=(round(cost.low, digits), round(cost.high, digits)),
        mean_cycles=round(_unit_cost(operation, means).cycles, digits),
        counter=session.counter,
        hand_over_cycles=_hand_over(raw),
        busy_threads=timer.undeclared_threads,
        noisy=cost.noisy,
        waited_seconds=round(budget.waited, 1) or None,
        samples=len(raw["quiet"]),
        quiet_samples=int(raw["quiet"].sum()),
        processes=sum(len(np.unique(columns["process"])) for columns in measured),
    )
    if operation.lengths:
        costs = {length: found[:3] for length, found in zip(counts, estimates, strict=True)}
        result = with_lengths(result, operation, costs)
    return CheckOutput(result, as_npz(**raw, sentinel_floor=np.array(session.floor)))


def _unit_cost(operation: Operation, calls: list[Estimate]) -> Estimate:
    """The cost of a step, a product or the usual message, from that of a call at each count."""
    if operation.lengths:
        usual = calls[operation.lengths.index(operation.bench_counts[0])]
        return usual._replace(noisy=any(call.noisy for call in calls))
    shorter = calls[0] if len(calls) > 1 else Estimate(0, 0, 0, noisy=False)
    return slope(shorter, calls[-1], operation.bench_steps)


def _measure(
    context: Context, timer: Timer, session: TimingSession, count: int, budget: Budget
) -> Columns:
    """Samples from one fresh process after another, until enough of them are quiet."""
    processes: list[Columns] = []
    floor, last_seconds = session.floor, 0.0
    while not processes or (budget.left() > last_seconds and not _enough(processes, context.quick)):
        before = budget.left()
        columns = sample_process(context.operation, session, count)
        processes.append(columns | {"process": np.full(len(columns["cycles"]), len(processes))})
        for process in processes if session.floor != floor else processes[-1:]:
            process |= judge_slices(process, session.floor)
        is_busy = bool(processes[-1]["quiet"].mean() < BUSY_SHARE)
        session.restart(move=is_busy)
        floor, last_seconds = session.floor, before - budget.left()
        if timer.undeclared_threads:
            break
        if session.can_be_quiet and budget.patience.left:
            if is_busy:
                budget.excuse(last_seconds)
            if budget.left() <= last_seconds and _needs_more(samples_of(_joined(processes))):
                budget.excuse(1.01 * last_seconds - budget.left())  # for one more process
    columns = _joined(processes)
    if usual := _hand_over(columns):
        # A host moves virtual CPUs nearer and farther, and a figure is of one placement.
        trips = columns["hand_over"]
        columns["quiet"] &= (trips > usual / _PLACEMENT_RATIO) & (trips < usual * _PLACEMENT_RATIO)
    return columns


def samples_of(columns: Mapping[str, NDArray[Any]]) -> SliceSamples:
    return SliceSamples(*(columns[field.name] for field in fields(SliceSamples)))


def _joined(parts: list[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _hand_over(columns: Columns) -> float | None:
    """The median hand-over of the quiet slices, or else of all in which every core was probed."""
    trips = columns["hand_over"]
    trips = np.sort(trips[columns["quiet"] if columns["quiet"].any() else trips > 0])
    return float(round(trips[len(trips) // 2])) if trips.any() else None


def _needs_more(samples: SliceSamples) -> bool:
    return is_rough(samples) or estimate(samples).noisy


def _enough(processes: list[Columns], quick: bool) -> bool:
    samples = samples_of(_joined(processes))
    if is_rough(samples) or not samples.has_quiet(ENOUGH_QUIET_SAMPLES, ENOUGH_QUIET_CYCLES):
        return False
    quiet_processes = samples.quiet_processes()
    if quick and QUICK_PROCESSES <= quiet_processes < ENOUGH_QUIET_PROCESSES:
        found = estimate(samples)
        return found.high <= (1 + QUICK_MARGIN) * found.cycles
    return quiet_processes >= ENOUGH_QUIET_PROCESSES
