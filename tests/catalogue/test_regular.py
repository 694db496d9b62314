"""The regular tau-adic methods: digits, reduction, recoding, and scalars that meet equal points."""

import json
import platform
import random
import shutil
import subprocess
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path

import pytest

from ladderboard.curves import find_curve

HERE = Path(__file__).parent
LAYERS = HERE.parents[1] / "impls/c"
INCLUDE = HERE.parents[1] / "services/workers/ladderboard_workers/targets/native/include"
NATIVE = "-march=native" if platform.machine() == "x86_64" else "-mcpu=native"
NIST = ("k163", "k233", "k283", "k409", "k571")
RECODING = ("koblitz-regular/recode.c", "curve/digits.c", "curve/ztau.c")

pytestmark = pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is not installed")


class Ring:
    """Z[tau] of a curve, where tau^2 = mu tau - q. An element is a pair (r0, r1)."""

    def __init__(self, name):
        self.curve = find_curve(name)
        self.n, self.eigenvalue = self.curve.n, self.curve.eigenvalue
        self.mu = 1 if name == "k163" else -1
        self.q = 4 if name == "k4-149" else 2
        self.radius = 1.02 if self.q == 2 else 1.25  # Of reduced scalars, in units of sqrt(n).

        # Gauss's reduction finds the shortest element that stands for the scalar 0.
        long, short = (self.n, 0), (-self.eigenvalue, 1)
        while True:
            multiple = round(
                self.divide(long, short)[0] + self.mu * self.divide(long, short)[1] / 2
            )
            long = (long[0] - multiple * short[0], long[1] - multiple * short[1])
            if self.norm(long) >= self.norm(short):
                break
            long, short = short, long
        self.delta = short

    def norm(self, r):
        return r[0] ** 2 + self.mu * r[0] * r[1] + self.q * r[1] ** 2

    def multiply(self, r, s):
        top = r[1] * s[1]
        return r[0] * s[0] - self.q * top, r[0] * s[1] + r[1] * s[0] + self.mu * top

    def divide(self, r, s):
        scaled = self.multiply(r, (s[0] + self.mu * s[1], -s[1]))
        return [Fraction(coordinate, self.norm(s)) for coordinate in scaled]

    def power(self, exponent):
        return self.multiply((0, 1), self.power(exponent - 1)) if exponent else (1, 0)

    def scalar(self, r):
        return (r[0] + r[1] * self.eigenvalue) % self.n

    def corner_scalars(self):
        """Those around the edges and corners of the cell, which reduce to the longest results."""
        halves = [self.multiply(self.delta, r) for r in ((1, 0), (0, 1), (1, 1))]
        nearby = product(halves, range(-2, 3), range(-2, 3))
        return [self.scalar((h0 // 2 + d0, h1 // 2 + d1)) for (h0, h1), d0, d1 in nearby]


ring_of = cache(Ring)


def square(radius):
    return list(product(range(-radius, radius + 1), repeat=2))


def gcc(name, *arguments, over_f4=None):
    curve = find_curve(name)
    over_f4 = name.startswith("k4-") if over_f4 is None else over_f4
    command = [
        *("gcc", NATIVE, "-Wall", "-Wextra", "-Werror", "-I.", f"-I{INCLUDE}"),
        f"-DLB_CURVE_{name.upper().replace('-', '_')}",
        f"-DLB_SCALAR_BYTES={curve.scalar_bytes}",
        f"-DLB_ELEMENT_BYTES={curve.field.size}",
        *(["-DTAU_OVER_F4"] if over_f4 else []),
    ]
    return subprocess.run([*command, *arguments], cwd=LAYERS, capture_output=True, text=True)


def run(folder, name, width, sources, scalars, *flags):
    """Builds the sources as one file, which is quicker, and gives the program the scalars."""
    whole, program = folder / "whole.c", folder / "program"
    whole.write_text("".join(f'#include "{source}"\n' for source in sources))
    # Dropping unused functions spares a probe the files that only they call.
    flags += ("-ffunction-sections", "-Wl,--gc-sections")
    built = gcc(name, f"-DDIGIT_WIDTH={width}", whole, *flags, "-o", program)
    assert built.returncode == 0, built.stderr
    records = b"".join(map(find_curve(name).encode_scalar, scalars))
    result = subprocess.run([program], input=records, capture_output=True, timeout=120)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout


def from_limbs(limbs):
    data = b"".join(limb.to_bytes(4, "little") for limb in limbs)
    return int.from_bytes(data, "little", signed=True)


class Recoding:
    """What regular_probe.c prints for one curve and width."""

    def __init__(self, folder, name, width):
        self.ring = ring = ring_of(name)
        self.width = width
        rng = random.Random(name)
        scalars = [ring.scalar(r) for r in square(4) if any(r)] + ring.corner_scalars()
        scalars += [rng.randrange(1, ring.n) for _ in range(150)]
        sanitize = ("-fsanitize=undefined", "-fno-sanitize-recover=all")
        output = run(folder, name, width, (HERE / "regular_probe.c", *RECODING), scalars, *sanitize)
        self.digits, *rows = map(json.loads, output.splitlines())
        self.alpha = {s * u: (s * b, s * g) for u, b, g, *_ in self.digits for s in (1, -1)}
        self.rows = [
            (k, (from_limbs(r0), from_limbs(r1)), steps, expansion)
            for k, (r0, r1, steps, expansion) in zip(scalars, rows, strict=True)
        ]


SHAPES = [
    *product(("k163", "k283"), (2, 3, 4, 6)),
    *product(NIST, (5,)),
    *product(("k4-149",), (2, 3, 4)),
    *product(("k4-163",), (2, 3, 4, 5)),
]


@pytest.fixture(scope="module", params=SHAPES, ids=lambda shape: "{}-w{}".format(*shape))
def recoding(request, tmp_path_factory):
    return Recoding(tmp_path_factory.mktemp("recoding"), *request.param)


def test_each_digit_is_the_least_with_its_residue(recoding):
    ring = recoding.ring
    modulus = 2 * ring.q ** (recoding.width - 1)
    [t] = [t for t in range(0, modulus, 2) if (t * t - ring.mu * t + ring.q) % modulus == 0]
    assert sorted(recoding.alpha) == list(range(1 - modulus // 2, modulus // 2, 2))
    for u, alpha in recoding.alpha.items():
        congruent = [r for r in square(12) if (r[0] + r[1] * t - u) % modulus == 0]
        assert alpha == min(congruent, key=ring.norm)


def test_each_digit_is_an_earlier_one_and_a_power_of_tau(recoding):
    earlier = {1}
    assert recoding.digits[0][0] == 1
    for u, beta, gamma, source, sign, power in recoding.digits[1:]:
        assert abs(source) in earlier
        assert power in (1, 2)
        (a0, a1), (t0, t1) = recoding.alpha[source], recoding.ring.power(power)
        assert (beta, gamma) == (a0 + sign * t0, a1 + sign * t1)
        earlier.add(u)


def test_partial_reduction_is_congruent_and_short(recoding):
    ring = recoding.ring
    assert ring.norm(ring.delta) == ring.n
    for k, rho, _, _ in recoding.rows:
        assert ring.scalar(rho) == k
        assert max(map(abs, ring.divide(rho, ring.delta))) <= Fraction(1, 2) + Fraction(1, 128)
        assert ring.norm(rho) < ring.radius**2 * ring.n


def test_the_expansion_is_exact_with_no_zero_digit(recoding):
    base = recoding.ring.power(recoding.width - 1)
    for _, rho, steps, expansion in recoding.rows:
        assert steps == [0 if r % 2 else -1 if r < 0 else 1 for r in rho]
        total = (0, 0)
        for u in reversed(expansion):
            (r0, r1), (beta, gamma) = recoding.ring.multiply(total, base), recoding.alpha[u]
            total = r0 + beta, r1 + gamma
        assert total == (rho[0] + steps[0], rho[1] + steps[1])


def test_the_expansion_is_long_enough_for_every_scalar(recoding):
    ring, digits = recoding.ring, set(recoding.alpha.values())
    shrink = ring.q ** ((recoding.width - 1) / 2)
    largest_digit = max(map(ring.norm, digits)) ** 0.5

    def remainders(steps):
        bound = ring.radius * ring.n**0.5 / shrink**steps + largest_digit / (shrink - 1)
        odd = {r for r in square(12) if r[0] % 2 and ring.norm(r) <= bound**2}
        # With the digits ±1 alone, each step changes the parity of r1, which starts odd.
        return {r for r in odd if len(digits) > 2 or (r[1] + steps) % 2}

    steps = len(recoding.rows[0][3]) - 1
    assert remainders(steps) <= digits
    assert not remainders(steps - 3) <= digits


@cache
def hard_cases(name, width):
    """Scalars that could meet equal points, with their multiples of G.

    Left to right, that takes a scalar within two digits of 0. Right to left, an accumulator can
    also equal one of the last powers of tau, where the scalar is a small multiple of that power.
    """
    ring = ring_of(name)
    curve = ring.curve

    def lattice(unit, radius):
        rows = [
            {i: curve.multiply_base(i * step % ring.n) for i in range(-radius, radius + 1)}
            for step in (unit, unit * ring.eigenvalue)
        ]
        return {
            ring.scalar(r) * unit: curve.add(rows[0][r[0]], rows[1][r[1]]) for r in square(radius)
        }

    if width is None:
        return lattice(1, 10) | {k: curve.multiply_base(k) for k in ring.corner_scalars()[::7]}
    last = (ring.n.bit_length() - 1) // (ring.q // 2 * (width - 1))
    tops = lattice(pow(ring.eigenvalue, (width - 1) * last, ring.n), 4)
    offsets = {
        k: hard_cases(name, None)[k] for k in map(ring.scalar, ((0, 0), (-1, 0), (0, -1), (-1, -1)))
    }
    return {k + j: curve.add(p, q) for (k, p), (j, q) in product(tops.items(), offsets.items())}


LEFT = ("koblitz-regular/scalarmult.c",)
RIGHT = ("f4-right-to-left/scalarmult.c", "f4-right-to-left/accumulator.c")
METHODS = [
    pytest.param(method, name, width, id=f"{direction}-{name}-w{width}")
    for direction, method in (("left", LEFT), ("right", RIGHT))
    for name, width in SHAPES
    if name not in NIST or (method, width) == (LEFT, 5)
]


@pytest.mark.parametrize(("method", "name", "width"), METHODS)
def test_scalars_that_could_meet_equal_points(tmp_path, method, name, width):
    curve = find_curve(name)
    cases = hard_cases(name, None) | (hard_cases(name, width) if method == RIGHT else {})
    answers = {k % curve.n: curve.encode_point(point) for k, point in cases.items() if point}
    patterns = ("field/*.c",) if name in NIST else ("field/inv_batch.c", "field/redundant/*.c")
    field = [path for pattern in patterns for path in sorted(LAYERS.glob(pattern))]
    sources = (HERE / "multiples_probe.c", *method, *RECODING, "curve/lambda.c", *field)
    output = run(tmp_path, name, width, sources, answers, "-Og")
    size = 2 * curve.field.size
    results = [output[start : start + size] for start in range(0, len(output), size)]
    assert dict(zip(answers, results, strict=True)) == answers


@pytest.mark.parametrize(
    ("source", "name", "over_f4", "sentence"),
    [
        (LEFT[0], "b283", False, "needs one of NIST's Koblitz curves"),
        (LEFT[0], "k4-163", False, "needs one of NIST's Koblitz curves"),
        (LEFT[0], "k283", True, "needs a Koblitz curve over F4"),
        (RIGHT[0], "b163", True, "needs a Koblitz curve over F4"),
    ],
)
def test_the_first_error_on_another_curve_says_what_is_needed(source, name, over_f4, sentence):
    result = gcc(name, "-fsyntax-only", source, over_f4=over_f4)
    assert sentence in next(line for line in result.stderr.splitlines() if "error" in line)
