"""Reads the probes around each slice of calls: what a tick was worth, and how busy the core was."""

import numpy as np

from ladderboard_workers.targets.native.program import PROBE_STEPS, Calls
from ladderboard_workers.targets.native.protocol import EMPTY_CALLS, HAND_OVERS
from ladderboard_workers.targets.slices import Floats, Slices

CHAIN_CYCLES = 3 * PROBE_STEPS
SENTINEL_STEPS = 2 * PROBE_STEPS
STEADY_CLOCK = 0.005

_LEAST_WINDOW = 0.8


def read_slices(calls: Calls, *, ticks_are_cycles: bool) -> Slices:
    """Reads the probes of a request. The cycles are those of the calling thread's core."""
    cores = np.stack([calls.probes, *calls.helper_probes])
    probes = {name: cores[name].astype(np.float64) for name in cores.dtype.names or ()}
    overhead = float(np.median(probes["empty"][0])) / EMPTY_CALLS
    calibration = CHAIN_CYCLES / np.maximum(probes["chain"] - overhead, 1)
    before, after = calibration[:, :-1], calibration[:, 1:]
    taken = np.asarray((probes["chain"][1:] > 0).all(axis=0))
    probed = taken[:-1] & taken[1:]
    # A disturbance only ever slows the chain.
    steady = np.abs(before / after - 1) <= STEADY_CLOCK
    scale = np.where(steady, (before + after) / 2, np.maximum(before, after))
    if ticks_are_cycles:
        scale = np.ones_like(scale)
    sentinel = _either_side((probes["sentinel"] - overhead) / SENTINEL_STEPS) * scale
    window = probes["wide"] / np.maximum(probes["narrow"], 1)
    # An interrupt in the narrow gap says nothing of the sibling.
    window[(window > 0) & (window < _LEAST_WINDOW)] = np.inf
    on_core = np.diff(probes["cpu_ns"]) / np.maximum(np.diff(probes["wall_ns"]), 1)
    only_slept = (np.diff(probes["sleeps"]) > 0) & (np.diff(probes["preemptions"]) == 0)
    own_time = np.where(only_slept, 1, on_core)
    if calls.helper_probes:  # waiting asleep for another thread is part of the latency
        on_core = own_time
    trip = _either_side(probes["hand_over"][1:] - overhead).max(axis=0, initial=0) / HAND_OVERS
    return Slices(
        overhead_ticks=overhead,
        cycles_per_tick=scale[0],
        steady=steady.all(axis=0) & probed,
        sentinel=np.where(probed, sentinel.max(axis=0), np.inf),
        window=_either_side(window).max(axis=0),
        on_core=np.where(probed, on_core.min(axis=0), on_core[0]),
        own_time=np.where(probed, own_time.min(axis=0), own_time[0]),
        hand_over=np.where(probed, trip * scale[0], 0),
    )


def _either_side(readings: Floats) -> Floats:
    return np.maximum(readings[:, :-1], readings[:, 1:])


def total_ticks(calls: Calls) -> float:
    """All the ticks that the program says it spent on a request."""
    parts = (
        calls.ticks,
        *(
            calls.probes[name]
            for name in ("chain", "sentinel", "narrow", "wide", "empty", "waited")
        ),
    )
    return sum(float(part.sum(dtype=np.float64)) for part in parts)
