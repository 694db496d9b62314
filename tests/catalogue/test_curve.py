"""The curve layer: special cases of addition, partial reduction and both recodings."""

import json
from fractions import Fraction
from itertools import pairwise, product

import pytest

from tests.catalogue.builds import SANITIZED, probe
from tests.catalogue.cases import (
    CURVE,
    DEGREE,
    DELTA,
    N,
    as_scalar,
    edge_scalars,
    evaluate,
    norm,
    random_scalars,
)

LAYER = ("curve/*.c", "field/*.c")
WIDTH = 5


def least_residue(u):
    """alpha_u from its definition: the element of least norm that is u modulo tau^5."""
    [tau] = [t for t in range(0, 2**WIDTH, 2) if (t * t + t + 2) % 2**WIDTH == 0]
    nearby = product(range(-8, 9), repeat=2)
    congruent = [(r0, r1) for r0, r1 in nearby if (r0 + r1 * tau - u) % 2**WIDTH == 0]
    return min(congruent, key=lambda r: norm(*r))


ALPHA = {u: least_residue(u) for u in (0, *range(-15, 16, 2))}


def from_limbs(limbs):
    data = b"".join(limb.to_bytes(4, "little") for limb in limbs)
    return int.from_bytes(data, "little", signed=True)


@pytest.fixture(scope="module")
def recodings(workshop):
    scalars = edge_scalars() + random_scalars(2000)
    program = probe("recode_probe.c", "*/recode.c", *LAYER)
    result = workshop.execute(program, SANITIZED[0], map(CURVE.encode_scalar, scalars))
    assert result.returncode == 0, result.stderr.decode()
    rows = map(json.loads, result.stdout.splitlines())
    return [
        {**row, "k": k, "rho": (from_limbs(row["r0"]), from_limbs(row["r1"]))}
        for k, row in zip(scalars, rows, strict=True)
    ]


def test_partial_reduction_is_congruent_and_short(recodings):
    d0, d1 = DELTA
    for row in recodings:
        r0, r1 = row["rho"]
        assert as_scalar(r0, r1) == row["k"]
        # rho times the conjugate of delta, which is n rho/delta.
        scaled = (r0 * (d0 - d1) + 2 * r1 * d1, r1 * d0 - r0 * d1)
        assert max(map(abs, scaled)) <= (Fraction(1, 2) + Fraction(1, 256)) * N


def test_regular_expansion_is_exact_with_no_zero_digit(recodings):
    for row in recodings:
        (r0, r1), digits = row["rho"], row["regular"]
        assert 0 not in digits
        assert evaluate([ALPHA[u] for u in digits], stride=WIDTH - 1) == (r0 | 1, r1)


def test_the_regular_expansion_is_long_enough_for_every_scalar(recodings):
    steps = len(recodings[0]["regular"]) - 1
    largest_digit = max(norm(*alpha) for alpha in ALPHA.values()) ** 0.5
    bound = 1.02 * N**0.5 / 4**steps + largest_digit / 3
    odd = product(range(-15, 16, 2), range(-15, 16))
    assert {r for r in odd if norm(*r) <= bound**2} <= set(ALPHA.values())


def test_window_expansion_is_exact_and_sparse(recodings):
    for row in recodings:
        digits = row["window"]
        assert evaluate([ALPHA[u] for u in digits]) == row["rho"]
        assert digits[-1] != 0
        assert len(digits) <= DEGREE + WIDTH
        positions = [i for i, u in enumerate(digits) if u]
        assert all(high - low >= WIDTH for low, high in pairwise(positions))


def test_mixed_addition_handles_equal_and_opposite_points(workshop):
    points = {k: CURVE.multiply_base(k % N) for k in range(-9, 10)}
    triples = list(product((-3, -2, -1, 1, 2, 3), repeat=3))
    records = [b"".join(CURVE.encode_point(points[k]) for k in triple) for triple in triples]
    answers = workshop.answers(probe("addition_probe.c", *LAYER), SANITIZED[0], records)
    assert answers == [CURVE.encode_point(points[sum(triple)] or (0, 0)) for triple in triples]
