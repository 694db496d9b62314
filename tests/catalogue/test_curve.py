"""The curve layer: special cases of addition, the window TNAF and its tables."""

import json
from dataclasses import replace
from itertools import pairwise, product

import pytest

from ladderboard.curves import find_curve
from tests.catalogue.builds import SANITIZED, probe
from tests.catalogue.rings import from_limbs, ring_of

LAYER = ("curve/digits.c", "curve/lambda.c", "curve/lopez_dahab.c", "curve/ztau.c", "field/*.c")
WIDTHS = range(2, 7)
BOTH_SIGNS_OF_MU = pytest.mark.parametrize("name", ["k163", "k283"])


def layer_probe(source, name, *patterns):
    program = probe(source, *patterns, *LAYER, curve=name)
    return replace(program, flags=(*program.flags, "-Og"))


@BOTH_SIGNS_OF_MU
def test_window_expansions_are_exact_and_sparse(workshop, name):
    ring = ring_of(name)
    scalars = ring.sample(200)
    program = layer_probe("recode_probe.c", name, "window-tnaf/recode.c")
    output = workshop.output(program, SANITIZED[0], map(ring.curve.encode_scalar, scalars))
    alpha = {width: ring.digits(width) | {0: (0, 0)} for width in WIDTHS}
    for k, (r0, r1, *expansions) in zip(scalars, map(json.loads, output.splitlines()), strict=True):
        rho = from_limbs(r0), from_limbs(r1)
        assert ring.scalar(rho) == k
        for width, digits in zip(WIDTHS, expansions, strict=True):
            assert ring.evaluate([alpha[width][u] for u in digits]) == rho
            assert digits[-1] != 0
            assert len(digits) <= int(name[1:]) + 5
            positions = [i for i, u in enumerate(digits) if u]
            assert all(high - low >= width for low, high in pairwise(positions))


@BOTH_SIGNS_OF_MU
def test_tables_of_every_width_hold_the_digits_multiples(workshop, name):
    ring = ring_of(name)
    digits = [alpha for width in WIDTHS for u, alpha in ring.digits(width).items() if u > 0]
    points = [ring.curve.multiply_base(ring.scalar(alpha)) for alpha in digits]
    output = workshop.output(layer_probe("table_probe.c", name), SANITIZED[0], [])
    assert output == b"".join(map(ring.curve.encode_point, points))


@BOTH_SIGNS_OF_MU
def test_mixed_addition_handles_equal_and_opposite_points(workshop, name):
    curve = find_curve(name)
    points = {k: curve.multiply_base(k) for k in range(-9, 10)}
    triples = list(product((-3, -2, -1, 1, 2, 3), repeat=3))
    records = [b"".join(curve.encode_point(points[k]) for k in triple) for triple in triples]
    answers = workshop.answers(layer_probe("addition_probe.c", name), SANITIZED[0], records)
    assert answers == [curve.encode_point(points[sum(triple)] or (0, 0)) for triple in triples]
