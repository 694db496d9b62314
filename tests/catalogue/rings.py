"""Z[tau] in plain integers, to judge the catalogue's reductions and expansions by."""

import random
from fractions import Fraction
from functools import cache
from itertools import product

from ladderboard.curves import find_curve


class Ring:
    """Z[tau] of a curve, where tau^2 = mu tau - q. An element is a pair (r0, r1)."""

    def __init__(self, name):
        self.curve = find_curve(name)
        self.n, self.eigenvalue = self.curve.n, self.curve.eigenvalue
        self.mu = 1 if name == "k163" else -1
        self.q = 4 if name == "k4-149" else 2
        self.radius = 1.02 if self.q == 2 else 1.25  # Of reduced scalars, in units of sqrt(n).

        # Gauss's reduction finds the shortest element that stands for the scalar 0.
        long, short = (self.n, 0), (-self.eigenvalue, 1)
        while True:
            x, y = self.divide(long, short)
            multiple = round(x + self.mu * y / 2)
            long = (long[0] - multiple * short[0], long[1] - multiple * short[1])
            if self.norm(long) >= self.norm(short):
                break
            long, short = short, long
        self.delta = short

    def norm(self, r):
        return r[0] ** 2 + self.mu * r[0] * r[1] + self.q * r[1] ** 2

    def multiply(self, r, s):
        top = r[1] * s[1]
        return r[0] * s[0] - self.q * top, r[0] * s[1] + r[1] * s[0] + self.mu * top

    def divide(self, r, s):
        scaled = self.multiply(r, (s[0] + self.mu * s[1], -s[1]))
        return [Fraction(coordinate, self.norm(s)) for coordinate in scaled]

    def power(self, exponent):
        return self.multiply((0, 1), self.power(exponent - 1)) if exponent else (1, 0)

    def scalar(self, r):
        return (r[0] + r[1] * self.eigenvalue) % self.n

    def evaluate(self, coefficients, stride=1):
        """The sum of coefficients[i] tau^(stride i)."""
        total, base = (0, 0), self.power(stride)
        for c0, c1 in reversed(coefficients):
            r0, r1 = self.multiply(total, base)
            total = r0 + c0, r1 + c1
        return total

    def digits(self, width):
        """alpha_u for each odd u, from its definition: the least element with the residue u."""
        modulus = 2 * self.q ** (width - 1)
        [t] = [t for t in range(0, modulus, 2) if (t * t - self.mu * t + self.q) % modulus == 0]
        return {
            u: min((r for r in square(12) if (r[0] + r[1] * t - u) % modulus == 0), key=self.norm)
            for u in range(1 - modulus // 2, modulus // 2, 2)
        }

    def sample(self, count):
        """The scalars that reduce to the shortest and the longest results, and random ones."""
        rng = random.Random(self.curve.id)
        shortest = [self.scalar(r) for r in square(4) if any(r)]
        return shortest + self.corner_scalars() + [rng.randrange(1, self.n) for _ in range(count)]

    def corner_scalars(self):
        """Those around the edges and corners of the cell, which reduce to the longest results."""
        halves = [self.multiply(self.delta, r) for r in ((1, 0), (0, 1), (1, 1))]
        nearby = product(halves, range(-2, 3), range(-2, 3))
        return [self.scalar((h0 // 2 + d0, h1 // 2 + d1)) for (h0, h1), d0, d1 in nearby]


ring_of = cache(Ring)


def square(radius):
    return list(product(range(-radius, radius + 1), repeat=2))


def from_limbs(limbs):
    data = b"".join(limb.to_bytes(4, "little") for limb in limbs)
    return int.from_bytes(data, "little", signed=True)
