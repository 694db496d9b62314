"""The group law of y^2 + xy = x^3 + ax^2 + b, in affine coordinates.

This is the judge of every submission, so it is plain, and shares nothing with the catalogue.
"""

from dataclasses import dataclass
from functools import cached_property

from ladderboard.curves.fields import Field

Point = tuple[int, int]
"""Affine x and y. Where a result may be the point at infinity, that is None."""

WINDOW = 4


@dataclass(frozen=True, eq=False)
class Curve:
    id: str
    name: str
    field: Field
    a: int
    b: int
    generator: Point
    n: int
    cofactor: int
    scalar_bytes: int
    eigenvalue: int | None
    """The scalar that the curve's endomorphism multiplies by, where it has one."""

    def contains(self, point: Point) -> bool:
        (x, y), field = point, self.field
        if not (field.contains(x) and field.contains(y)):
            return False
        return field.mul(y, x ^ y) == field.mul(field.square(x), x ^ self.a) ^ self.b

    def in_subgroup(self, point: Point) -> bool:
        return self.contains(point) and self.multiply(self.n, point) is None

    def add(self, p: Point | None, q: Point | None) -> Point | None:
        if p is None or q is None:
            return p or q
        (x1, y1), (x2, y2), field = p, q, self.field
        if x1 != x2:
            slope = field.mul(y1 ^ y2, field.invert(x1 ^ x2))
        elif y2 == x1 ^ y1:
            return None
        else:
            slope = x1 ^ field.mul(y1, field.invert(x1))
        x3 = field.square(slope) ^ slope ^ x1 ^ x2 ^ self.a
        return x3, field.mul(slope, x1 ^ x3) ^ x3 ^ y1

    def multiply(self, k: int, point: Point) -> Point | None:
        multiples = self._multiples(point)
        result = None
        for digit in reversed(_digits(k)):
            for _ in range(WINDOW):
                result = self.add(result, result)
            result = self.add(result, multiples[digit])
        return result

    def multiply_base(self, k: int) -> Point | None:
        """kG from a table, at a fifth of the cost of `multiply`."""
        result = None
        for multiples, digit in zip(self._base_table, _digits(k % self.n), strict=False):
            result = self.add(result, multiples[digit])
        return result

    def encode_point(self, point: Point) -> bytes:
        return self.field.encode(point[0]) + self.field.encode(point[1])

    def decode_point(self, data: bytes) -> Point:
        size = self.field.size
        return int.from_bytes(data[:size], "big"), int.from_bytes(data[size:], "big")

    def encode_scalar(self, k: int) -> bytes:
        return k.to_bytes(self.scalar_bytes, "big")

    def _multiples(self, point: Point | None) -> list[Point | None]:
        """0P, 1P, ... up to 2^WINDOW P."""
        multiples: list[Point | None] = [None]
        for _ in range(1 << WINDOW):
            multiples.append(self.add(multiples[-1], point))
        return multiples

    @cached_property
    def _base_table(self) -> list[list[Point | None]]:
        table = [self._multiples(self.generator)]
        while len(table) < len(_digits(self.n)):
            table.append(self._multiples(table[-1][-1]))
        return table


def _digits(k: int) -> list[int]:
    """The digits of k in base 2^WINDOW, least significant first."""
    return [k >> shift & (1 << WINDOW) - 1 for shift in range(0, k.bit_length(), WINDOW)]
