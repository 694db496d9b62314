"""Scalars that break implementations, scalars that show leaks, and random ones."""

from random import Random

import numpy as np

from ladderboard.curves import Curve
from ladderboard.operations.base import Rows, as_row


def edge_scalars(curve: Curve, rng: Random) -> dict[str, int]:
    n, bits = curve.n, curve.n.bit_length()
    scalars = {"1": 1, "n - 1": n - 1}
    for small in (2, 3, 4, 7, 8, 15, 16, 17, 31, 32, 33):
        scalars |= {str(small): small, f"n - {small}": n - small}
    scalars |= {"(n - 1)/2": n // 2, "(n + 1)/2": n // 2 + 1}
    for power in (32, 64, 128, bits - 2, bits - 1):
        scalars |= {f"2^{power}": 1 << power, f"2^{power} - 1": (1 << power) - 1}
    for length in (16, bits // 2):
        scalars[f"a {length}-bit scalar"] = rng.getrandbits(length) | 1 << length - 1
    scalars["alternating bits"] = (1 << bits - 1) // 3
    if value := curve.eigenvalue:
        scalars |= {"lambda": value, "lambda - 1": value - 1, "lambda + 1": value + 1}
        scalars |= {"-lambda": n - value, "lambda^2": value * value % n}
        # The last correction of a regular tau-NAF can turn into a doubling on these.
        scalars |= {"2 lambda": 2 * value % n, "-2 lambda": -2 * value % n}
    return {name: k for name, k in scalars.items() if 0 < k < n}


def fixed_scalars(curve: Curve, rng: Random) -> dict[str, int]:
    """One fixed scalar misses most leaks, so each of these differs in its own way.

    `low-weight` and `high-weight` differ in every bit below the top one, so that a branch on any
    one bit sends one of them each way.
    """
    top = curve.n.bit_length() - 2
    sparse = sum(1 << bit for bit in rng.sample(range(1, top), 3))
    return {
        "short": rng.getrandbits(16) | 1 << 15,
        "low-weight": 1 << top | sparse,
        "high-weight": (2 << top) - 1 - sparse,
        "n-1": curve.n - 1,
        "random-1": rng.randrange(1, curve.n),
        "random-2": rng.randrange(1, curve.n),
    }


def random_scalars(curve: Curve, rng: np.random.Generator, count: int) -> Rows:
    """Uniform in [1, n - 1], by rejection."""
    size = curve.scalar_bytes
    mask = as_row(curve.encode_scalar((1 << curve.n.bit_length()) - 1))
    rows = np.empty((0, size), np.uint8)
    while len(rows) < count:
        drawn = rng.integers(256, size=(2 * count + 8, size), dtype=np.uint8) & mask
        # Big-endian numbers of one length compare as byte strings do.
        text = drawn.view(f"S{size}").ravel()
        rows = np.vstack(
            [rows, drawn[(text < np.bytes_(curve.encode_scalar(curve.n))) & (text != b"")]]
        )
    return rows[:count]
