"""Random points whose logarithms are known, which make the reference's answers cheap."""

from functools import lru_cache
from random import Random
from typing import NamedTuple

from ladderboard.curves import Curve

_STARTS = 8


class Multiple(NamedTuple):
    log: int
    point: bytes
    """log * G, encoded."""


@lru_cache(maxsize=128)
def random_multiples(curve: Curve, seed: str, count: int) -> list[Multiple]:
    """Distinct points of order n, at one addition each: the last one plus an earlier one."""
    rng = Random(seed)
    logs = [rng.randrange(1, curve.n) for _ in range(_STARTS)]
    points = [curve.multiply_base(log) for log in logs]
    while len(points) < count:
        earlier = rng.randrange(len(points))
        logs.append((logs[-1] + logs[earlier]) % curve.n)
        points.append(curve.add(points[-1], points[earlier]))
    return [
        Multiple(log, curve.encode_point(point))
        for log, point in zip(logs, points, strict=True)
        if point
    ]
