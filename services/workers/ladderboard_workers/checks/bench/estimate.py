"""From timed slices to a figure in cycles, with an interval that covers a repeat of the run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladderboard_workers.targets.slices import Floats

MIN_QUIET_PROCESSES = 3
LONG_CALL_CYCLES = 1e7
CALIBRATION_ERROR = 0.0025
WIDEST_MARGIN = 0.02

_MIN_QUIET_SAMPLES = 20
_MIN_QUIET_CYCLES = 4e8  # in all, for calls so long that 20 would be more
_FEWEST_FOR_NOISY = 6  # whose extremes enclose their median 19 times in 20
_NOISY_CALIBRATION_ERROR = 0.03  # a busy neighbour slows the chain too, so a figure can be low
_SLOW_SLICE = 3
_WANTED_ERROR, _MOST_PAUSED_CYCLES = 0.0015, 3e9


@dataclass(frozen=True)
class SliceSamples:
    """One entry for each slice."""

    cycles: Floats
    """The mean over its calls."""

    typical: Floats
    """The cycles of its median call."""

    least: Floats
    """The least that those could have been on a quiet core, by what the probes saw."""

    calm: NDArray[np.bool_]
    """No neighbour was seen, though the process may have been preempted."""

    quiet: NDArray[np.bool_]
    paused: NDArray[np.bool_]
    """It is one call, which was probed from inside. Its `cycles` lie midway between its bounds."""

    own_time: Floats
    calls: NDArray[np.int64]
    process: NDArray[np.int64]

    def has_quiet(self, slices: int, paused_cycles: float) -> bool:
        """Whether this many slices are quiet, or else paused calls of this many cycles in all."""
        inside = self.cycles[self.quiet & self.paused].sum()
        return bool(self.quiet.sum() >= slices or inside >= paused_cycles)

    def quiet_processes(self) -> int:
        return len(np.unique(self.process[self.quiet]))


class Estimate(NamedTuple):
    cycles: float
    low: float
    high: float
    noisy: bool


def _has_samples_for_figure(samples: SliceSamples) -> bool:
    enough = samples.has_quiet(_MIN_QUIET_SAMPLES, _MIN_QUIET_CYCLES)
    return enough and samples.quiet_processes() >= MIN_QUIET_PROCESSES


def estimate(samples: SliceSamples) -> Estimate:
    if not _has_samples_for_figure(samples):
        return _noisy(samples)
    quiet = samples.quiet
    cycles, process = samples.typical[quiet], samples.process[quiet]
    # Most long calls are disturbed somewhere, and without pauses no probe sees where.
    is_blind = np.median(cycles) >= LONG_CALL_CYCLES and samples.paused[quiet].mean() < 0.5
    share = 0.1 if is_blind else 0.5
    figure = float(np.quantile(cycles, share))
    # Samples within a process share its memory layout, so whole processes are resampled.
    by_process = [cycles[process == number] for number in np.unique(process)]
    draws = np.random.default_rng(0).integers(len(by_process), size=(200, len(by_process)))
    repeats = [np.quantile(np.concatenate([by_process[i] for i in draw]), share) for draw in draws]
    # The root of 2 allows for the other run's error too.
    margin = 2 * 2**0.5 * float(np.std(repeats)) + CALIBRATION_ERROR * abs(figure) + 1
    margin += float(np.median(cycles - samples.least[quiet]))
    noisy = margin > WIDEST_MARGIN * figure + 2
    return Estimate(figure, max(figure - margin, 0), figure + margin, noisy)


def is_rough(samples: SliceSamples) -> bool:
    """Whether paused calls scatter so much that a few more would clearly improve their median."""
    cycles = samples.typical[samples.quiet & samples.paused]
    if not 0 < cycles.sum() < _MOST_PAUSED_CYCLES:
        return False
    error = 1.25 * cycles.std() / math.sqrt(len(cycles))  # of a median
    return bool(error > _WANTED_ERROR * cycles.mean())


def mean(samples: SliceSamples) -> float:
    """The mean of a call.

    A slice that holds a rare slow input is long, and so less often quiet. So preempted slices count
    too, by their running time. Those too slow for a neighbour to explain count by their share of
    all slices, and not of the calm ones.
    """
    running = samples.cycles * _own_share(samples)
    slow = running > _SLOW_SLICE * np.median(running)
    total = 0.0
    for kind in (slow, ~slow):
        if kind.any():
            best = kind & samples.calm if (kind & samples.calm).any() else kind
            average = np.average(running[best], weights=samples.calls[best])
            total += float(average * samples.calls[kind].sum())
    return total / int(samples.calls.sum())


def slope(short: Estimate, long: Estimate, steps: int) -> Estimate:
    """The cost of each of the steps by which the long call exceeds the short one."""
    return Estimate(
        cycles=max(long.cycles - short.cycles, 0) / steps,
        low=max(long.low - short.high, 0) / steps,
        high=max(long.high - short.low, 0) / steps,
        noisy=short.noisy or long.noisy,
    )


def median_interval(values: Sequence[float], confidence: float = 0.95) -> tuple[float, float]:
    """An interval for the median, from the binomial count of the values that lie below it."""
    ordered, size, tail = sorted(values), len(values), 0
    for rank in range(size):
        tail += math.comb(size, rank)
        if tail / 2**size > (1 - confidence) / 2:
            break
    outside = max(rank - 1, 0)
    return ordered[outside], ordered[-1 - outside]


def _own_share(samples: SliceSamples) -> Floats:
    """The share of each slice's cycles in which it was not preempted."""
    if not samples.quiet.any():  # the calls may sleep, which is part of their time
        return np.ones_like(samples.cycles)
    return np.where(samples.paused, 1, np.clip(samples.own_time, 0, 1))


def _noisy(samples: SliceSamples) -> Estimate:
    """From the least disturbed slices. A neighbour can only slow a call, and only so much."""
    cycles, least = np.minimum(samples.typical, samples.cycles * _own_share(samples)), samples.least
    trust = least / np.maximum(samples.typical, 1)
    best = trust >= np.sort(trust)[-min(_FEWEST_FOR_NOISY, len(trust))]
    most = np.where(samples.paused, 2 * cycles - least, cycles)
    low, high = median_interval(least[best].tolist())[0], median_interval(most[best].tolist())[1]
    error = _NOISY_CALIBRATION_ERROR
    figure = float(np.median(cycles[best]))
    return Estimate(figure, max(low * (1 - error) - 1, 0), high * (1 + error) + 1, noisy=True)
