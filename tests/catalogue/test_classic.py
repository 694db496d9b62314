"""The special cases of the classic methods, which the service's edge scalars do not all reach."""

from itertools import product

import pytest

from ladderboard.curves import find_curve
from ladderboard.operations import Case
from tests.catalogue.builds import GCC, find_variant, probe
from tests.catalogue.calls import wrong_cases


@pytest.mark.parametrize("coordinates", ["affine", "projective"])
@pytest.mark.parametrize("name", ["b163", "k233"])
def test_additions_handle_infinity_and_equal_and_opposite_points(workshop, name, coordinates):
    curve = find_curve(name)
    points = {k: curve.encode_point(curve.multiply_base(k) or (0, 0)) for k in range(-16, 17)}
    pairs = list(product(range(-4, 5), repeat=2))
    sources = (f"classic/{coordinates}/point.c", "classic/affine_add.c", "curve/lopez_dahab.c")
    program = probe("point_probe.c", *sources, "field/*.c", curve=name)
    answers = workshop.answers(program, GCC, [points[p] + points[q] for p, q in pairs])
    assert answers == [points[2 * p + q] + points[2 * p + 2 * q] + points[p + q] for p, q in pairs]


def test_simultaneous_multiplication_where_its_table_holds_infinity(workshop):
    variant = find_variant("classic/simultaneous", "b163")
    curve, cases = variant.curve, []
    k, m = curve.n // 7, curve.n // 11
    for i, j, sign in product((1, 2, 3), (1, 2, 3), (1, -1)):
        log = sign * i * pow(j, -1, curve.n)  # jQ = ±iG
        q, answer = (curve.encode_point(curve.multiply_base(x)) for x in (log, k + m * log))
        inputs = curve.encode_scalar(k), curve.encode_scalar(m), q
        cases.append(Case(f"{j}Q = {sign * i}G", inputs, answer))
    assert wrong_cases(workshop, variant, GCC, cases) == []


@pytest.mark.parametrize("name", ["tnaf", "window-tnaf", "fixed-tnaf"])
@pytest.mark.parametrize("curve_id", ["k163", "k233"])
def test_tau_adic_methods_on_every_digit_and_its_neighbours(workshop, name, curve_id):
    """The two curves have mu = 1 and mu = -1."""
    variant = find_variant(f"classic/{name}", curve_id)
    curve, cases = variant.curve, []
    point = () if name == "fixed-tnaf" else (curve.encode_point(curve.generator),)
    reals = {r: curve.multiply_base(r) for r in range(-10, 11)}
    taus = {r: curve.multiply_base(r * curve.eigenvalue) for r in range(-8, 9)}
    for r0, r1 in product(reals, taus):
        if k := (r0 + r1 * curve.eigenvalue) % curve.n:
            answer = curve.encode_point(curve.add(reals[r0], taus[r1]))
            cases.append(Case(f"k = {r0} + {r1} tau", (curve.encode_scalar(k), *point), answer))
    assert wrong_cases(workshop, variant, GCC, cases) == []
