"""Encodings that are no point of order n, as an attacker would send them.

Each is as nearly valid as it can be, so that code which omits any one test accepts some of them.
Its other tests may refuse a point by chance, so there are several of each kind.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from random import Random
from typing import NamedTuple

from ladderboard.curves.curve import Curve, Point
from ladderboard.curves.fields import BinaryField, Field, QuadraticField

_SAMPLES = 8
_WORD_BITS = 32


class InvalidPoint(NamedTuple):
    name: str
    point: Point


def invalid_points(curve: Curve, rng: Random) -> Iterator[InvalidPoint]:
    yield from _off_the_curve(curve, rng)
    yield from _on_the_twist(curve, rng)
    yield from _outside_the_subgroup(curve, rng)
    yield from _unreduced(curve, rng)


def _off_the_curve(curve: Curve, rng: Random) -> Iterator[InvalidPoint]:
    """The equation fails in one bit alone, which a comparison that skips a word would miss."""
    valid = _valid(curve, rng)
    for first in range(0, curve.field.mask.bit_length(), _WORD_BITS):
        bits = [bit for bit in _bits(curve.field.mask) if first <= bit < first + _WORD_BITS]
        for bit in rng.choices(bits, k=2 * _SAMPLES):
            neighbour = replace(curve, b=curve.b ^ 1 << bit)
            point = next(filter(None, (_lift(neighbour, x) for x, _ in valid)))
            yield InvalidPoint("a point off the curve", point)
    for _ in range(_SAMPLES):
        x, y = next(valid)
        yield InvalidPoint("a point off the curve", (x, y ^ 1 << rng.choice(_bits(y))))
    for point in (0, 0), (0, next(valid)[1]), (next(valid)[0], 0):
        yield InvalidPoint("a point off the curve, with a coordinate of 0", point)


def _on_the_twist(curve: Curve, rng: Random) -> Iterator[InvalidPoint]:
    field = curve.field
    trace_one = next(1 << bit for bit in _bits(field.mask) if _root(field, 1 << bit) is None)
    twist = replace(curve, a=curve.a ^ trace_one)
    for _ in range(_SAMPLES):
        yield InvalidPoint("a point on the twist", _random_point(twist, rng))


def _outside_the_subgroup(curve: Curve, rng: Random) -> Iterator[InvalidPoint]:
    valid = _valid(curve, rng)
    for order, small in _small_points(curve, rng):
        yield InvalidPoint(f"a point of order {order}", small)
        for _ in range(_SAMPLES):
            if mixed := curve.add(next(valid), small):
                yield InvalidPoint(f"a point of order {order}n, outside the subgroup", mixed)


def _small_points(curve: Curve, rng: Random) -> Iterator[tuple[int, Point]]:
    """A point whose order is each power of a prime that divides the cofactor, and its negative.

    The two lie in different cosets, of which a faulty test may refuse only one.
    """
    for prime, order in _prime_powers(curve.cofactor):
        multiplier, point = curve.n * curve.cofactor // order, None
        while not (point and curve.multiply(order // prime, point)):
            point = curve.multiply(multiplier, _random_point(curve, rng))
        yield order, point
        if order > 2:
            yield order, (point[0], point[0] ^ point[1])


def _unreduced(curve: Curve, rng: Random) -> Iterator[InvalidPoint]:
    """Valid points, were their spare bits either reduced away or ignored."""
    field, valid = curve.field, _valid(curve, rng)
    base = field.base if isinstance(field, QuadraticField) else field
    assert isinstance(base, BinaryField)
    changes = _SAMPLES * [
        excess << half + shift
        for half in range(0, 8 * field.size, 8 * base.size)
        for shift in range(8 * base.size - base.degree)
        for excess in (base.modulus, 1 << base.degree)
    ]
    cases = list(zip(changes, valid, strict=False))
    for change, (x, y) in cases:
        yield InvalidPoint("a point with x unreduced", (x ^ change, y))
    for change, (x, y) in cases:
        yield InvalidPoint("a point with y unreduced", (x, y ^ change))


def _valid(curve: Curve, rng: Random) -> Iterator[Point]:
    """Points of order n without end, at one addition each."""
    point = step = curve.multiply_base(rng.randrange(1, curve.n))
    while point := curve.add(point, step):
        yield point


def _random_point(curve: Curve, rng: Random) -> Point:
    while True:
        x = rng.getrandbits(8 * curve.field.size) & curve.field.mask
        if x and (point := _lift(curve, x)):
            return point


def _lift(curve: Curve, x: int) -> Point | None:
    """A point with this x, if there is one: y = xz, where z^2 + z = x + a + b/x^2."""
    field = curve.field
    z = _root(field, x ^ curve.a ^ field.mul(curve.b, field.invert(field.square(x))))
    return None if z is None else (x, field.mul(x, z))


def _root(field: Field, c: int) -> int | None:
    """A z with z^2 + z = c, which exists when the trace of c is 0."""
    c, z = _eliminate(_echelon_form(field), c, 0)
    return None if c else z


@cache
def _echelon_form(field: Field) -> dict[int, tuple[int, int]]:
    """Pairs (z^2 + z, z) by the length of the first. They span that map, which is linear."""
    rows: dict[int, tuple[int, int]] = {}
    for bit in _bits(field.mask):
        c, z = _eliminate(rows, field.square(1 << bit) ^ 1 << bit, 1 << bit)
        if c:
            rows[c.bit_length()] = c, z
    return rows


def _eliminate(rows: dict[int, tuple[int, int]], c: int, z: int) -> tuple[int, int]:
    while row := rows.get(c.bit_length()):
        c, z = c ^ row[0], z ^ row[1]
    return c, z


@cache
def _prime_powers(number: int) -> list[tuple[int, int]]:
    """Each power of a prime that divides the number, after that prime."""
    found, prime = [], 2
    while number > 1:
        prime, power = prime if prime * prime <= number else number, 1
        while number % prime == 0:
            number, power = number // prime, power * prime
            found.append((prime, power))
        prime += 1
    return found


def _bits(value: int) -> list[int]:
    return [bit for bit in range(value.bit_length()) if value >> bit & 1]
