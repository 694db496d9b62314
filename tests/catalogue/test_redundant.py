"""The fields F(4^149) and F(4^163) on each back end, and the ladders over the second."""

import random
import struct
from functools import cache
from itertools import product

import pytest

from ladderboard.curves import find_curve
from tests.catalogue.builds import ARM, MEMCHECK, SANITIZED, name_of, probe, split
from tests.catalogue.scalars import wrong_scalars

RAW_BITS = 192
ONES = (1 << RAW_BITS) - 1
CURVES = ("k4-149", "k4-163")


def residue(base, a):
    while a.bit_length() > base.degree:
        a ^= base.modulus << a.bit_length() - 1 - base.degree
    return a


@cache
def operands(curve):
    """Pairs of raw elements (a0, a1). The random ones come last."""
    base, rng = find_curve(curve).field.base, random.Random(curve)
    # All ones fills the portable multiplier's columns, and multiples of f are zero in disguise.
    top_zero = base.modulus << RAW_BITS - 1 - base.degree
    edges = list(product([0, 1, ONES, base.modulus, top_zero, top_zero ^ 1], repeat=2))

    def element():
        return rng.getrandbits(RAW_BITS), rng.getrandbits(RAW_BITS)

    return [
        *product(edges, [(ONES, ONES), (ONES, 0), (top_zero, 1)]),
        *(((1 << bit, 0), element()) for bit in range(RAW_BITS)),
        *(((0, 1 << bit), element()) for bit in range(RAW_BITS)),
        *((element(), element()) for _ in range(200)),
    ]


def record(pair):
    words = [half >> shift & 2**64 - 1 for raw in pair for shift in (0, 64, 128) for half in raw]
    return struct.pack("<12Q", *words)


@cache
def expected(curve, pair):
    """In the order of redundant_probe.c."""
    field = find_curve(curve).field
    u = 1 << 8 * field.base.size
    a, b = (residue(field.base, a0) + residue(field.base, a1) * u for a0, a1 in pair)
    return {
        "encode": a,
        "decode": a,
        "is_zero": int(a == 0),
        "a b": field.mul(a, b),
        "b a": field.mul(b, a),
        "a u": field.mul(a, u),
        "sqr": field.square(a),
        "no squarings": a,
        "m squarings": a ^ a // u,
        "conjugate": a ^ a // u,
        "inv": field.invert(a) if a else 0,
    }


def check_field(workshop, curve, toolchain, portable, pairs):
    program = probe("redundant_probe.c", "field/redundant/*.c", curve=curve, portable=portable)
    answers = workshop.answers(program, toolchain, [record(pair) for pair in pairs])
    for pair, answer in zip(pairs, answers, strict=True):
        wanted = expected(curve, pair)
        found = [int.from_bytes(part, "big") for part in split(answer, len(wanted))]
        assert dict(zip(wanted, found, strict=True)) == wanted, pair


@pytest.mark.parametrize("curve", CURVES)
@pytest.mark.parametrize(
    ("toolchain", "portable"),
    [(SANITIZED[0], False), (SANITIZED[1], True), (ARM, False)],
    ids=["native", "portable", "pmull"],
)
def test_field_matches_the_reference(workshop, curve, toolchain, portable):
    check_field(workshop, curve, toolchain, portable, operands(curve))


@pytest.mark.parametrize("toolchain", MEMCHECK, ids=name_of)
@pytest.mark.parametrize(("curve", "portable"), [("k4-149", True), ("k4-163", False)])
def test_nothing_depends_on_an_element(workshop, curve, toolchain, portable):
    check_field(workshop, curve, toolchain, portable, operands(curve)[-2:])


@pytest.mark.parametrize("name", ["left-to-right", "right-to-left"])
def test_ladder_on_scalars_that_reach_infinity(workshop, name):
    n = find_curve("k4-163").n
    # A register ends at infinity for k = n - 1, or from the right for k = 2^316. The last two would
    # make a difference infinity if the ladder started from G/2, as the printed one does.
    special = (0, n, 2**315, 2**316 % n, n // 2, 2**315 - 1 - n // 2)
    scalars = [k + step for k in special for step in range(-2, 3) if 0 < k + step < n]
    assert wrong_scalars(workshop, f"f4-ladder/{name}", "k4-163", scalars) == []
