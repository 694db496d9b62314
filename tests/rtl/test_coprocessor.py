"""The K-283 coprocessor is right, leaks where it is said to, and has the figures of its page."""

import json
import re
import subprocess
from collections import Counter
from itertools import product

import pytest

from ladderboard.curves import find_curve
from ladderboard.submission.folders import gather
from ladderboard_workers.targets.rtl.tools import installed_tools
from tests.support.submissions import IMPLS, ROOT, evaluated

needs_verilator = pytest.mark.skipif(not installed_tools(), reason="Verilator is not installed")

DESIGN = IMPLS / "rtl" / "koblitz-coprocessor"
PACKAGE = DESIGN / "koblitz_pkg.sv"
SOURCES = [PACKAGE, *sorted(set(DESIGN.glob("*.sv")) - {PACKAGE})]
PAGE = (ROOT / "docs/results/coprocessor.md").read_text()
OPS = re.findall(r"^    Op(\w+)", PACKAGE.read_text(), re.MULTILINE)
FORMS = ["published", "hardened"]
PHASES = ["transfer", "reduction", "expansion", "precomputation", "initialisation", "main-loop"]
PHASES += ["correction", "affine"]

CURVE = find_curve("k283")
M, N, LAMBDA = 283, CURVE.n, CURVE.eigenvalue
SPECIAL = [N - 2, LAMBDA - 1]
POINT = CURVE.multiply_base(0xC0FFEE)


def row(label):
    """The numbers in the page's table row with this label; None for a cell without one."""
    [cells] = re.findall(rf"^\| {re.escape(label)} \|(.*)\|$", PAGE, re.MULTILINE)
    numbers = (re.match(r" \(?(\d[\d,.]*)", cell) for cell in cells.split("|"))
    return [float(number[1].replace(",", "")) if number else None for number in numbers]


# The conversion on integers, for what holds of every scalar. (a, b) is a + b tau.


def divide(a, b):
    """The digit u of map (3), and (a + b tau - u) / tau."""
    u = -1 if a >> 1 & 1 == b & 1 else 1
    return u, b - (a - u) // 2, -(a - u) // 2


def reduced(k):
    """Algorithm 2, and the adjustment that starts Algorithm 4."""
    a0, a1, b0, b1, d0, d1 = 1, 0, 0, 0, k | 1, 0
    for _ in range(M):
        u, d0, d1 = divide(d0, d1)
        a0, a1, b0, b1 = -2 * a1, a0 - a1, b0 + u * a0, b1 + u * a1
    b0, b1 = b0 + d0 - (1 - k % 2), b1 + d1
    return (b0, b1) if b0 % 2 else (b0 + 1, b1 - 1)


def published_length(k):
    """Algorithm 4, whose stop test misses a remainder that Case 4 has left short."""
    (a, b), deferred, i = reduced(k), False, 0
    while i < M or (abs(a), b) != (1, 0) or deferred:
        odd = b % 2
        u, a, b = divide(a, b)
        deferred, i = odd and u == -((-1) ** i), i + 1
    return i + 1


def exceptions(k):
    """What the last additions for k meet that the formulas cannot do."""
    a, b = reduced(k)
    additions = [(a + b * LAMBDA, LAMBDA - 1)] if k % 2 else []
    for _ in range(3):
        low, a, b = divide(a, b)
        high, a, b = divide(a, b)
        additions.append(((a + b * LAMBDA) * LAMBDA**2, low + high * LAMBDA))
    return {"infinity" for q, _ in additions if q % N == 0} | {
        "doubling" for q, p in additions if (q - p) % N == 0
    }


def test_two_scalars_add_to_infinity_and_none_doubles():
    """The page shows why no scalar outside this square can."""
    small = ((a + b * LAMBDA) % N for a, b in product(range(-30, 31), repeat=2))
    found = {k: met for k in small if k and (met := exceptions(k))}
    assert found == {k: {"infinity"} for k in SPECIAL}


@pytest.mark.parametrize(("steps", "enough"), [(287, True), (285, False)])
def test_the_hardened_length_is_enough_for_every_scalar(steps, enough):
    # After m steps, what remains is the difference of two sums of m digits, plus d, over tau^m.
    tau = complex(-1, 7**0.5) / 2
    heads = product((1, -1), repeat=14)
    digits = max(abs(sum(u / tau**i for i, u in enumerate(head, 1))) for head in heads)
    digits += abs(tau) ** -14 / (abs(tau) - 1)
    radius = 2 * digits + N / 2**M + 0.001

    def ends(a, b):
        k_is_odd = (a + b + M) % 2  # modulo tau - 1, each digit changes the parity
        for _ in range(steps - k_is_odd - M):
            _, a, b = divide(a, b)
        return (abs(a), b) == (1, 0)

    remainders = product(range(-9, 10, 2), range(-9, 10))
    assert all(ends(a, b) for a, b in remainders if abs(a + b * tau) <= radius) == enough


@needs_verilator
@pytest.mark.parametrize("hardened", [0, 1])
def test_lint(hardened):
    options = ["--lint-only", "-Wall", "--top-module", "koblitz_top", f"-GHardened={hardened}"]
    subprocess.run(["verilator", *options, *SOURCES], check=True)


# Through the service.


@pytest.fixture(scope="module")
def reports():
    tree, _ = gather([DESIGN])
    [manifest] = (path for path in tree if path.endswith("ladderboard.toml"))
    cases = [
        {
            "k": CURVE.encode_scalar(k).hex(),
            "p": CURVE.encode_point(POINT).hex(),
            "out": CURVE.encode_point(CURVE.multiply(k, POINT)).hex(),
        }
        for k in SPECIAL
    ]
    vectors = json.dumps({"curve": "k283", "scalarmult": cases})
    tree |= {
        manifest: b'vectors = ["special.json"]\n' + tree[manifest],
        manifest.replace("ladderboard.toml", "special.json"): vectors.encode(),
    }
    checks = "verify,bench,timing,size"
    return {
        form: evaluated(tree, checks, budget=0.1, index=index)[0]
        for index, form in enumerate(FORMS)
    }


@needs_verilator
@pytest.mark.slow
def test_only_the_published_form_fails_on_the_special_scalars(reports):
    published, hardened = (reports[form].checks.verify for form in FORMS)
    assert published.verdict == hardened.verdict == "correct", (published, hardened)
    assert (len(published.failed_edge_cases), hardened.failed_edge_cases) == (len(SPECIAL), [])


@needs_verilator
@pytest.mark.slow
def test_only_the_published_form_leaks_through_time(reports):
    assert [reports[form].checks.timing.verdict for form in FORMS] == ["leak", "no-leak-found"]


@needs_verilator
@pytest.mark.slow
def test_the_page_has_the_hardened_cycles(reports):
    bench = reports["hardened"].checks.bench
    assert {phase: row(f"`{phase}`")[2] for phase in PHASES} == bench.phases
    assert row("Counted by the paper")[2] == bench.paper_cycles
    assert row("Whole product")[2] == bench.min == bench.max


@needs_verilator
@pytest.mark.slow
def test_the_page_has_the_area(reports):
    sizes = [reports[form].checks.size for form in FORMS]
    assert row("Gate equivalents")[:3] == [4323, *(size.gate_equivalents for size in sizes)]
    assert row("Flip-flops")[1:3] == [size.flip_flops for size in sizes]
    assert max(size.gate_equivalents for size in sizes) <= 4323


@needs_verilator
@pytest.mark.slow
def test_the_split_form_is_right_within_the_papers_area_at_the_pages_price():
    checks = evaluated(gather([DESIGN])[0], "bench,size", budget=0.1, index=2)[0].checks
    assert checks.verify.verdict == "correct" and checks.bench.min == checks.bench.max
    assert f"Its price is {checks.bench.max:,} cycles" in PAGE
    assert row("Gate equivalents")[3] == checks.size.gate_equivalents <= 4323
    assert f"takes {checks.size.energy_nj / 1000:.1f} µJ" in PAGE


# Through a bench of its own, which sees single instructions and chooses the random bits.

SCALARS = {"n \N{MINUS SIGN} 1": N - 1, "1": 1, "5": 5, "2": 2}
# As they come, cut to 283 bits, or reduced: each way some of these are zero in the field.
RANDOM_BITS = [0, 1 << M, 1 << M | 0x10A1, (1 << 288) - 1]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder, here = tmp_path_factory.mktemp("coprocessor"), ROOT / "tests" / "rtl"
    command = ["verilator", "--cc", "--exe", "--build", "-O3", "--x-initial", "unique"]
    command += ["-MAKEFLAGS", "OPT_FAST=-O1 OPT_GLOBAL=-O0", "--Mdir", folder]
    command += ["--top-module", "coprocessor_probe", *SOURCES]
    command += [here / "coprocessor_probe.sv", here / "coprocessor_bench.cpp"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    inputs = zip(SCALARS.values(), RANDOM_BITS, strict=True)
    answers = subprocess.run(
        [folder / "Vcoprocessor_probe", "+verilator+seed+7"],
        input=" ".join(f"{value:072x}" for k, bits in inputs for value in (k, *POINT, bits)),
        check=True,
        capture_output=True,
        text=True,
    )
    return dict(zip(SCALARS, map(json.loads, answers.stdout.splitlines()), strict=True))


def instructions(run, phase):
    return [(OPS[op], cycles) for at, op, cycles in run["trace"] if PHASES[at] == phase]


def spans(trace, opening, closing):
    """The cycles from each `opening` instruction to the end of the next `closing` one."""
    total = None
    for op, cycles in trace:
        if total is not None:
            total += cycles
            if op == closing:
                yield total
                total = None
        if op == opening:
            total = 0


@needs_verilator
@pytest.mark.slow
def test_any_random_bits_give_the_right_point(runs):
    for name, k in SCALARS.items():
        assert (int(runs[name]["qx"], 16), int(runs[name]["qy"], 16)) == CURVE.multiply(k, POINT)


@needs_verilator
def test_the_published_form_has_the_papers_lengths(runs):
    for name, k in SCALARS.items():
        passes = [op for op, _ in instructions(runs[name], "main-loop")].count("Call")
        total = sum(cycles for _, _, cycles in runs[name]["trace"])
        assert passes == (published_length(k) - 1) // 2
        assert row(f"k = {name}")[:3] == [published_length(k), passes, total]
        assert row(f"k = {name}")[3] == round(100 * (row("Whole product")[2] / total - 1), 1)
        assert total <= 1_566_000


@needs_verilator
def test_the_page_has_the_cycles_of_each_operation(runs):
    loop, affine = (instructions(runs["1"], phase) for phase in ("main-loop", "affine"))
    measured = {
        "Addition": {cycles for op, cycles in loop if op == "Xor"},
        "Copy": {cycles for op, cycles in loop if op == "Select"},
        "Multiplication": {cycles for op, cycles in loop if op == "Multiply"},
        "Squaring": {cycles for op, cycles in loop if op == "Square"},
        "Inversion": set(spans(affine, "Call", "Return")),
        "Point addition": set(spans(loop, "Call", "Return")),
        "One pass of the main loop": set(spans(loop, "Return", "Return")),
    }
    assert {label: {row(label)[1]} for label in measured} == measured


@needs_verilator
def test_the_page_has_the_published_cycles(runs):
    phases = Counter()
    for at, _, cycles in runs["1"]["trace"]:
        phases[PHASES[at]] += cycles
    assert {phase: row(f"`{phase}`")[1] for phase in PHASES} == phases
    assert row("Counted by the paper")[:2] == [1_566_000, phases.total() - phases["transfer"]]
    assert row("Whole product")[1] == phases.total()
