"""The quadratic field, the GLV split, halving and addition, against the reference arithmetic."""

import json
import random
from itertools import product

import pytest

from ladderboard.curves import DATA, find_curve
from ladderboard.operations.scalars import edge_scalars
from tests.catalogue.gls import HERE, NATIVE, PMULL, SANITIZED, C, answers, numbers

OALR, AK = find_curve("gls254-oalr"), find_curve("gls254-ak")
FIELD = OALR.field
U = 1 << 128


def reduced(raw):
    halves = divmod(raw, U)
    high, low = (half ^ FIELD.base.modulus if half >> 127 else half for half in halves)
    return high * U + low


def conjugate_and_trace(a):
    powers = [a]
    for _ in range(253):
        powers.append(FIELD.square(powers[-1]))
    trace = 0
    for power in powers:
        trace ^= power
    return powers[127], trace


def raw_pairs():
    rng = random.Random(254)
    halves = (0, 1, 1 << 63, 1 << 127, U - 1, FIELD.base.modulus)
    edges = [high * U + low for high, low in product(halves, repeat=2)]
    pairs = [(a, b) for a in edges for b in (U * U - 1, rng.choice(edges))]
    return pairs + [(rng.getrandbits(256), rng.getrandbits(256)) for _ in range(100)]


@pytest.mark.parametrize(
    ("build", "curve"),
    [(NATIVE, OALR), (NATIVE, AK), (SANITIZED, OALR), (PMULL, OALR)],
    ids=["native", "native-ak", "portable", "pmull"],
)
def test_the_field_agrees_with_the_reference(tmp_path, build, curve):
    sources = [HERE / "gls_field_probe.c", *(C / "field/gls").glob("*.c")]
    pairs = raw_pairs()
    records = [FIELD.encode(a) + FIELD.encode(b) for a, b in pairs]
    results = answers(build.make(tmp_path, curve, sources), records)
    for (raw_a, raw_b), result in zip(pairs, results, strict=True):
        a, b = reduced(raw_a), reduced(raw_b)
        conjugate, trace = conjugate_and_trace(a)
        *direct, root, scaled, solution = numbers(result)
        assert direct == [
            a,
            a == 0,
            trace,
            FIELD.mul(a, b),
            FIELD.mul(a ^ b, b),
            FIELD.mul(a, b % U),
            FIELD.mul(a, raw_b % 2**64),
            FIELD.mul(a, U),
            FIELD.square(a),
            conjugate,
            conjugate,
            FIELD.invert(a) if a else 0,
        ]
        assert FIELD.square(root) == a
        assert FIELD.square(scaled) == FIELD.mul(FIELD.square(a), curve.b)
        assert (FIELD.square(solution) ^ solution == a) == (trace == 0)


def hardest_scalars(curve):
    """The corners of the cell that the split rounds to, and the quotients nearest to a tie."""
    basis = json.loads((DATA / "curves.json").read_bytes())[curve.id]["endomorphism"]["basis"]
    a, b = (int(text, 16) for text in basis[0])
    n, value = curve.n, curve.eigenvalue
    corners = [
        (a - b) // 2 + d1 + ((a + b) // 2 + d2) * value for d1, d2 in product((-1, 0, 1), repeat=2)
    ]
    ties = [n // 2 * pow(a, -1, n)]
    return [k * pow(value, turn, n) % n for k in corners + ties for turn in range(4)]


@pytest.mark.parametrize(("build", "curve"), [(NATIVE, OALR), (SANITIZED, AK)], ids=["oalr", "ak"])
def test_the_halves_are_short_and_add_up(tmp_path, build, curve):
    rng, n = random.Random(126), curve.n
    scalars = [*edge_scalars(curve, rng).values(), *hardest_scalars(curve)]
    scalars += [rng.randrange(n) for _ in range(200)]
    inputs = list(product(scalars, (0, 1, 31, 32, 64, 126, 128)))
    point = curve.multiply(rng.randrange(n), curve.generator)
    records = [
        curve.encode_scalar(k * pow(2, -shift, n) % n) + bytes([shift]) + curve.encode_point(point)
        for k, shift in inputs
    ]
    sources = [HERE / "gls_glv_probe.c", C / "curve/gls/glv.c", C / "field/gls/encoding.c"]
    results = answers(build.make(tmp_path, curve, sources), records)
    points = [*curve.multiply(curve.eigenvalue, point), *curve.generator]
    for (k, _), result in zip(inputs, results, strict=True):
        halves = [divmod(half, U) for half in numbers(result[:34], 17)]
        k1, k2 = (-size if negative else size for negative, size in halves)
        assert (k1 + k2 * curve.eigenvalue) % n == k
        assert max(abs(k1), abs(k2)) < 2**126
        assert (1, 0) not in halves
        assert numbers(result[34:]) == points


def test_halving_undoes_doubling(tmp_path):
    rng, count = random.Random(2), 5
    chains = [[OALR.multiply_base(rng.randrange(1, OALR.n))] for _ in range(40)]
    for chain, _ in product(chains, range(count)):
        chain.insert(0, OALR.add(chain[0], chain[0]))
    sources = [
        HERE / "gls_halving_probe.c",
        C / "curve/gls/halving.c",
        *(C / "field/gls").glob("*.c"),
    ]
    command = NATIVE.make(tmp_path, OALR, sources, f"-DCOUNT={count}")
    results = answers(command, [OALR.encode_point(chain[0]) for chain in chains])
    for chain, result in zip(chains, results, strict=True):
        assert numbers(result) == [*(x for x, _ in chain), chain[-1][1]]


def test_addition_is_right_on_equal_opposite_and_infinite_points(tmp_path):
    rng = random.Random(3)

    def projective(point):
        if point is None:
            return rng.choice((0, 1)), rng.choice((0, 1)), 0
        z = rng.getrandbits(256) & FIELD.mask
        return FIELD.mul(point[0], z), FIELD.mul(point[1], FIELD.square(z)), z

    def affine(x, y, z):
        scale = z and FIELD.invert(z)
        return (FIELD.mul(x, scale), FIELD.mul(y, FIELD.square(scale))) if z else None

    points = [OALR.multiply_base(k) for k in (0, 1, -1, 2, rng.randrange(OALR.n))]
    pairs = list(product(points, repeat=2))
    records = [b"".join(map(FIELD.encode, projective(p) + projective(q))) for p, q in pairs]
    sources = [
        HERE / "gls_addition_probe.c",
        C / "curve/gls/point.c",
        *(C / "field/gls").glob("*.c"),
    ]
    results = answers(NATIVE.make(tmp_path, OALR, sources), records)
    assert [affine(*numbers(result)) for result in results] == [OALR.add(*pair) for pair in pairs]
