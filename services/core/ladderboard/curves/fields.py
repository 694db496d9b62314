"""Binary fields on Python integers: bit i of an integer is the coefficient of z^i."""

from abc import ABC, abstractmethod
from collections.abc import Sequence


def carryless_product(a: int, b: int) -> int:
    """The product of two polynomials over GF(2), a byte of b at a time."""
    a2, a4, a8 = a << 1, a << 2, a << 3
    low = [0, a, a2, a2 ^ a, a4, a4 ^ a, a4 ^ a2, a4 ^ a2 ^ a]
    multiples = low + [a8 ^ multiple for multiple in low]
    product = 0
    for byte in b.to_bytes((b.bit_length() + 7) // 8, "big"):
        product = (product << 8) ^ (multiples[byte >> 4] << 4) ^ multiples[byte & 15]
    return product


class Field(ABC):
    """A field of characteristic 2. An element is the integer that its encoding spells."""

    size: int
    """Bytes in an encoded element."""

    mask: int
    """The bits that an element may have."""

    @abstractmethod
    def mul(self, a: int, b: int) -> int: ...

    @abstractmethod
    def square(self, a: int) -> int: ...

    @abstractmethod
    def invert(self, a: int) -> int:
        """Raises ZeroDivisionError for zero."""

    def contains(self, a: int) -> bool:
        return a & self.mask == a

    def encode(self, a: int) -> bytes:
        return a.to_bytes(self.size, "big")


class BinaryField(Field):
    """GF(2)[z] modulo the polynomial that has the given exponents."""

    def __init__(self, exponents: Sequence[int], size: int) -> None:
        self.size = size
        self.degree = max(exponents)
        self.mask = (1 << self.degree) - 1
        self.modulus = sum(1 << exponent for exponent in exponents)
        self._tail = [exponent for exponent in exponents if exponent != self.degree]
        self.reciprocal = self._quotient(1 << 2 * self.degree)

    def mul(self, a: int, b: int) -> int:
        return self._reduce(carryless_product(a, b))

    def square(self, a: int) -> int:
        # Squaring puts a zero between the bits, as does reading binary digits in base 4.
        return self._reduce(int(f"{a:b}", 4))

    def invert(self, a: int) -> int:
        if a == 0:
            raise ZeroDivisionError("zero has no inverse")
        # Extended Euclid, keeping u = a*g and v = a*h modulo the polynomial. They take the same
        # steps, so one integer holds u above g, and another v above h.
        width = self.degree + 1
        ug, vh = a << width | 1, self.modulus << width
        u_bits, v_bits = ug.bit_length(), vh.bit_length()
        while u_bits > width + 1:
            if u_bits < v_bits:
                ug, vh, u_bits, v_bits = vh, ug, v_bits, u_bits
            ug ^= vh << u_bits - v_bits
            u_bits = ug.bit_length()
        return ug & self.mask

    def _reduce(self, a: int) -> int:
        degree = self.degree
        if len(self._tail) > 4:  # Barrett's method, which is exact for polynomials
            quotient = carryless_product(self.reciprocal, a >> degree) >> degree
            return a ^ carryless_product(self.modulus, quotient)
        while high := a >> degree:
            a &= self.mask
            for exponent in self._tail:
                a ^= high << exponent
        return a

    def _quotient(self, a: int) -> int:
        quotient = 0
        while (shift := a.bit_length() - 1 - self.degree) >= 0:
            quotient |= 1 << shift
            a ^= self.modulus << shift
        return quotient


class QuadraticField(Field):
    """base[u] modulo u^2 + u + 1. The element a1*u + a0 has a1 in its upper half."""

    def __init__(self, base: BinaryField) -> None:
        self.size = 2 * base.size
        self.base = base
        self._half = 8 * base.size
        self.mask = self._join(base.mask, base.mask)

    def mul(self, a: int, b: int) -> int:
        (a1, a0), (b1, b0), mul = self._split(a), self._split(b), self.base.mul
        low = mul(a0, b0)
        return self._join(mul(a0 ^ a1, b0 ^ b1) ^ low, mul(a1, b1) ^ low)

    def square(self, a: int) -> int:
        high, low = map(self.base.square, self._split(a))
        return self._join(high, high ^ low)

    def invert(self, a: int) -> int:
        # The conjugate a1*u + (a0 + a1), over the norm a0*a1 + (a0 + a1)^2.
        (a1, a0), base = self._split(a), self.base
        scale = base.invert(base.mul(a0, a1) ^ base.square(a0 ^ a1))
        return self._join(base.mul(a1, scale), base.mul(a0 ^ a1, scale))

    def _split(self, a: int) -> tuple[int, int]:
        return a >> self._half, a & self.base.mask

    def _join(self, high: int, low: int) -> int:
        return high << self._half | low
