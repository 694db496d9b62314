"""Scalars on K-283, and the ring Z[tau] in which they are recoded."""

import random
from itertools import product

from ladderboard.curves import find_curve

CURVE = find_curve("k283")
N, LAMBDA = CURVE.n, CURVE.eigenvalue
DEGREE = 283


def times_tau(r0, r1):
    """In Z[tau], where tau^2 = -tau - 2."""
    return -2 * r1, r0 - r1


def evaluate(coefficients, stride=1):
    """The sum of coefficients[i] tau^(stride i)."""
    r0 = r1 = 0
    for c0, c1 in reversed(coefficients):
        for _ in range(stride):
            r0, r1 = times_tau(r0, r1)
        r0, r1 = r0 + c0, r1 + c1
    return r0, r1


def norm(r0, r1):
    return r0 * r0 - r0 * r1 + 2 * r1 * r1


def as_scalar(r0, r1):
    return (r0 + r1 * LAMBDA) % N


DELTA = evaluate([(1, 0)] * DEGREE)


def edge_scalars():
    # Additions can only meet equal points where the reduced scalar is twice a digit or less.
    scalars = {as_scalar(r0, r1) for r0, r1 in product(range(-8, 9), repeat=2)}
    for exponent in (4, 5, 31, 32, 33, 63, 64, 140, 141, 142, 159, 160, 161, 279, 280):
        for power in (2**exponent, pow(LAMBDA, exponent, N)):
            scalars |= {power - 1, power, power + 1, N - power}
    # The edges and corners of the cell that partial reduction rounds to: its longest results.
    for half in (DELTA, times_tau(*DELTA), evaluate([DELTA, DELTA])):
        for d0, d1 in product(range(-1, 2), repeat=2):
            scalars.add(as_scalar(half[0] // 2 + d0, half[1] // 2 + d1))
    return sorted(scalars - {0})


def random_scalars(count):
    rng = random.Random(283)
    return [rng.randrange(1, N) for _ in range(count)]
