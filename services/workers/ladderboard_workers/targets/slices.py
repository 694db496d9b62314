"""Timed calls come in slices. This is what the clock and the core did around each slice."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

QUIET_SENTINEL = 0.02
QUIET_SENTINEL_WITH_WINDOW = 0.2
"""Where the window shows an awake sibling, the sentinel need only catch one that came after it."""

QUIET_WINDOW = 1.4
ON_CORE = 0.99
BUSY_SHARE = 0.2
"""A core with fewer quiet slices than this is busy."""

WORST_SLOWDOWN = 2.5
"""What a busy hyperthread can cost, with a margin: it takes half of the core, and some cache."""


@dataclass(frozen=True)
class Slices:
    overhead_ticks: float
    """What timing a call of nothing reads."""

    cycles_per_tick: Floats
    steady: NDArray[np.bool_]
    """The calibrations on both sides agree."""

    sentinel: Floats
    """Cycles for a step of the slowest sentinel on either side, on any of its cores."""

    window: Floats
    """Likewise, the cost of the reorder buffer's wide gap over its narrow one. 0 if not probed."""

    on_core: Floats
    """The share of the time in which the process was running, on the core where that was least."""

    own_time: Floats
    """The same, but time asleep is the code's own too. The rest went to other processes."""

    hand_over: Floats
    """Cycles to the farthest helper and back. It is 0 with none, or where one was not probed."""

    def level(self) -> float:
        """The lowest level that the sentinel held for a good part of the time, or else infinity.

        On a quiet core its readings cluster tightly. Under a neighbour they mostly scatter.
        """
        readings = np.sort(self.sentinel[self.steady])
        cluster = max(len(self.steady) // 8, 20)
        low, high = readings[:-cluster], readings[cluster:]
        starts = low[high <= 1.01 * low]
        if not len(starts):
            return np.inf
        return float(np.median(readings[(readings >= starts[0]) & (readings <= 1.02 * starts[0])]))

    def quiet(self, floor: float) -> NDArray[np.bool_]:
        return self.steady & is_calm(self.sentinel, self.window, floor) & (self.on_core >= ON_CORE)


class PausedCalls(NamedTuple):
    """Bounds on the cycles of calls that were probed from inside, as on a quiet core."""

    least: Floats
    """If every neighbour that was seen slowed the code as much as one can."""

    most: Floats
    """If none slowed it."""


def is_calm(sentinel: Floats, window: Floats, floor: float) -> NDArray[np.bool_]:
    """Whether the probes found the core's other hyperthread asleep."""
    limit = np.where(window > 0, calm_sentinel(floor, True), calm_sentinel(floor, False))
    return (sentinel <= limit) & (window <= QUIET_WINDOW)


def calm_sentinel(floor: float, with_window: bool) -> float:
    return floor * (1 + (QUIET_SENTINEL_WITH_WINDOW if with_window else QUIET_SENTINEL))
