"""The slices of one timed process, and which of them were quiet."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ladderboard.operations import Operation
from ladderboard_workers.targets.slices import ON_CORE, WORST_SLOWDOWN, Floats, is_calm
from ladderboard_workers.targets.timer import TimedCalls, TimingSession

Columns = dict[str, NDArray[Any]]

MAX_DOUBT, MAX_DOUBT_IF_VERY_LONG = 0.01, 0.015
"""A paused call is quiet if its bounds lie this near. A very long one escapes no neighbour."""

VERY_LONG_CYCLES = 1e8

_SLICES = 16
_CALM_SLICES = 2
_NEAR_SHARE, _NEAR_TICKS = 0.05, 100
_UNSEEN_SLOWDOWN = 1.25  # beyond the sentinel's: by half a reorder buffer, and shared caches


def sample_process(operation: Operation, session: TimingSession, count: int) -> Columns:
    """Times calls in one process. It sees no input twice, so that a cache gains nothing."""
    most = max(operation.distinct_calls(count), 2)
    inputs, expected = operation.draw_solved(session.rng, most, count)

    def time_rows(start: int, size: int, *, may_pause: bool = False) -> TimedCalls:
        part = slice(start, start + size)
        answers = None if expected is None else expected[part]
        rows = [rows[part] for rows in inputs]
        return session.time(rows, count, answers, _SLICES, may_pause=may_pause)

    # The first calls fault pages in, build lazy tables and train the caches.
    time_rows(0, 1)
    if warming := min(session.calls_per_request(), most) // 8:
        time_rows(1, warming)
    calls = time_rows(1 + warming, session.calls_per_request(), may_pause=True)
    slices, paused = calls.slices, calls.paused
    starts = np.arange(0, len(calls.ticks), calls.slice_calls)
    sizes = np.diff(starts, append=len(calls.ticks))
    ticks = np.add.reduceat(calls.ticks.astype(np.float64), starts) / sizes - slices.overhead_ticks
    typical = typical_ticks(calls.ticks, calls.slice_calls) - slices.overhead_ticks
    cycles = (paused.least + paused.most) / 2 if paused else ticks * slices.cycles_per_tick
    return {
        "cycles": cycles,
        "typical": cycles if paused else typical * slices.cycles_per_tick,
        "least": paused.least if paused else cycles,
        "paused": np.full(len(sizes), bool(paused)),
        "steady": slices.steady,
        "on_core": slices.on_core,
        "own_time": slices.own_time,
        "ticks": ticks,
        "sentinel": slices.sentinel,
        "window": slices.window,
        "hand_over": slices.hand_over,
        "calls": sizes,
        "count": np.full(len(sizes), count),
    }


def typical_ticks(ticks: NDArray[np.uint64], slice_calls: int) -> Floats:
    """Each slice's median, averaged with the calls near it, as a clock's steps may be coarse."""
    padded = np.append(ticks, np.full(-len(ticks) % slice_calls, np.nan))
    rows = np.sort(padded.reshape(-1, slice_calls))
    sizes, numbers = np.isfinite(rows).sum(axis=1), np.arange(len(rows))
    # Of two middle calls, the slices take the lower and the upper in turn, which adds no bias.
    median = rows[numbers, (sizes - numbers % 2) // 2, None]
    is_near = np.abs(rows - median) <= np.maximum(_NEAR_SHARE * median, _NEAR_TICKS)
    return np.asarray(rows.mean(axis=1, where=is_near))


def judge_slices(columns: Columns, floor: float) -> Columns:
    """The columns `calm`, `quiet` and `least` of one process, for this floor of the sentinel."""
    cycles, typical, on_core = columns["cycles"], columns["typical"], columns["on_core"]
    if columns["paused"].any():
        doubt = np.where(cycles < VERY_LONG_CYCLES, MAX_DOUBT, MAX_DOUBT_IF_VERY_LONG)
        return dict.fromkeys(("calm", "quiet"), columns["least"] >= (1 - doubt) * cycles)
    # A co-tenant can fit between two probes, so the slices on either side must be calm too.
    calm = ~_worst_nearby(~is_calm(columns["sentinel"], columns["window"], floor))
    quiet = calm & columns["steady"] & (on_core >= ON_CORE)
    seen = _worst_nearby(columns["sentinel"]) / floor if np.isfinite(floor) else np.inf
    slowdown = np.clip(_UNSEEN_SLOWDOWN * seen, _UNSEEN_SLOWDOWN, WORST_SLOWDOWN)
    least = np.minimum(typical, cycles * np.clip(on_core, 0, 1)) / slowdown
    return {"calm": calm, "quiet": quiet, "least": np.where(quiet, typical, least)}


def _worst_nearby(readings: NDArray[Any]) -> NDArray[Any]:
    padded = np.pad(readings, _CALM_SLICES, mode="edge")
    return np.asarray(sliding_window_view(padded, 2 * _CALM_SLICES + 1).max(axis=1))
