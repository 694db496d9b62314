"""The chain of Azarderakhsh and Karabina, on the half-scalars that take its rare paths."""

import random
from itertools import product
from math import gcd

import pytest

from ladderboard.curves import find_curve
from tests.catalogue.builds import (
    GCC,
    LEAK_STATUS,
    MEMCHECK,
    find_variant,
    probe,
    program_of,
)
from tests.catalogue.calls import few_cases, records
from tests.catalogue.scalars import wrong_scalars

CURVE = find_curve("gls254-ak")
RULES = ("R1", "R1'", "R2", "R2'")
OFFSETS = range(1, 7)


def half_scalars():
    rng = random.Random(2012)
    # Zeros, equal halves and every sign. With k1 down to -12, k + c or k + 2c is 0.
    yield from product(range(-13, 7), range(-4, 5))
    # The longest chains, with the zeros and even divisors that are slowest to go.
    for a, b in product([0, 1, 2**124, 2**125 - 2, 2**125 - 1, 2**125], repeat=2):
        yield from [(a, b), (a, -b)]
    for divisor in (2, 3, 4, 6, 255, 2**64, 2**64 + 1, 3 << 100, 2**123 - 1):
        most = 2**125 // divisor
        yield divisor * most, divisor * (most - 1)
        for _ in range(4):
            yield divisor * rng.randint(-most, most), divisor * rng.randint(-most, most)


@pytest.mark.parametrize("name", ["published", "k-plus-c", "fixed-length"])
def test_rare_half_scalars(workshop, name):
    scalars = sorted({(k1 + k2 * CURVE.eigenvalue) % CURVE.n for k1, k2 in half_scalars()} - {0})
    assert wrong_scalars(workshop, f"differential-chain/{name}", CURVE.id, scalars) == []


def plans(workshop, pairs):
    """The chosen c and the S-sequence of each pair."""
    program = probe(
        "chain_probe.c",
        "differential-chain/chain.c",
        "differential-chain/stam.c",
        "curve/gls/glv.c",
        "field/gls/*.c",
        curve=CURVE.id,
    )
    inputs = [b"".join(k.to_bytes(16, "little", signed=True) for k in pair) for pair in pairs]
    return [
        (c, [RULES[rule] for rule in rules[:length]])
        for c, length, *rules in workshop.answers(program, GCC, inputs)
    ]


def test_the_example_of_table_2(workshop):
    [(_, rules)] = plans(workshop, [(35, 17)])
    assert rules == ["R1", "R1'", "R2'", "R2'", "R1", "R2", "R2"]


def odd_part(a):
    return a // (a & -a)


def test_the_countermeasure_draws_from_the_least_multipliers(workshop):
    rng = random.Random(6)
    pairs = [(rng.randrange(-(2**125), 2**125), rng.getrandbits(125)) for _ in range(200)]
    for (k1, k2), (chosen, _) in zip(pairs, plans(workshop, pairs), strict=True):
        larger = {c: max(odd_part(gcd(k1 + i, k2)) for i in (c, 2 * c)) for c in OFFSETS}
        assert larger[chosen] == min(larger.values()), (k1, k2)
    # With a prime k2, every c is as good as another.
    assert {c for c, _ in plans(workshop, [(2**100, 2**89 - 1)] * 100)} == set(OFFSETS)


@pytest.mark.parametrize("name", ["published", "k-plus-c"])
def test_memcheck_catches_the_chains_that_leak(workshop, name):
    variant = find_variant(f"differential-chain/{name}", CURVE.id)
    result = workshop.execute(
        program_of(variant), MEMCHECK[0], records(variant, few_cases(variant))
    )
    assert result.returncode == LEAK_STATUS
    assert b"chain_plan_var" in result.stderr
