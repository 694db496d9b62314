"""Each back end against the reference, on every form that an element can take."""

import random
from functools import cache
from itertools import product

import pytest

from tests.catalogue.builds import ARM, SANITIZED, name_of, probe, split
from tests.catalogue.cases import DEGREE, FIELD, invert_or_zero

MODULUS = 1 << DEGREE | 1 << 12 | 1 << 7 | 1 << 5 | 1
RAW_BITS, RAW_BYTES = 320, 48
ONES = (1 << RAW_BITS) - 1


def residue(a):
    while a.bit_length() > DEGREE:
        a ^= MODULUS << a.bit_length() - 1 - DEGREE
    return a


def operands():
    rng = random.Random(320)
    # All ones fills the portable multiplier's columns, and multiples of f are zero in disguise.
    edges = [0, 1, ONES, ONES >> 37, MODULUS, MODULUS ^ 1, MODULUS << 36, 1 << RAW_BITS - 1]
    yield from product(edges, repeat=2)
    yield from ((1 << bit, rng.getrandbits(RAW_BITS)) for bit in range(RAW_BITS))
    yield from ((rng.getrandbits(RAW_BITS), rng.getrandbits(RAW_BITS)) for _ in range(200))


@cache
def expected(raw_a, raw_b):
    """In the order of field_probe.c."""
    a, b = residue(raw_a), residue(raw_b)
    return {
        "encode": a,
        "is_zero": int(a == 0),
        "mul": FIELD.mul(a, b),
        "sqr": FIELD.square(a),
        "m squarings": a,
        "inv": invert_or_zero(a),
        "first of batch": invert_or_zero(a) if b else 0,
        "second of batch": invert_or_zero(b) if a else 0,
    }


@pytest.mark.parametrize(
    ("toolchain", "portable"),
    [*product(SANITIZED, (False, True)), (ARM, False)],
    ids=lambda p: ("portable" if p else "native") if isinstance(p, bool) else name_of(p),
)
def test_field_matches_the_reference(workshop, toolchain, portable):
    pairs = list(operands())
    records = [b"".join(x.to_bytes(RAW_BYTES, "little") for x in pair) for pair in pairs]
    program = probe("field_probe.c", "field/*.c", portable=portable)
    for pair, answer in zip(pairs, workshop.answers(program, toolchain, records), strict=True):
        wanted = expected(*pair)
        found = [int.from_bytes(part, "big") for part in split(answer, len(wanted))]
        assert dict(zip(wanted, found, strict=True)) == wanted, pair
