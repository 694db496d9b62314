"""The GLS ladders on the scalars that are special to them, and their threads."""

import os
import random
import subprocess
import time
from functools import cache
from itertools import product
from pathlib import Path

import pytest
import tomli

from ladderboard.curves import find_curve
from tests.catalogue.gls import HERE, MULTIPLIER, NATIVE, Build, C, answers, run

CURVE = find_curve("gls254-oalr")
N = CURVE.n
FOLDER = C / "gls-ladders"
MANIFEST = tomli.loads((FOLDER / "ladderboard.toml").read_text(encoding="utf-8"))
VARIANTS = {variant["name"]: variant for variant in MANIFEST["variants"]}
THREADED = ["two-core", "four-core"]

# ThreadSanitizer cannot place its shadow memory under some kernels' address randomisation.
TSAN = Build("gcc", (MULTIPLIER, "-O1", "-g", "-fsanitize=thread"), ("setarch", "-R"))
LEAK_STATUS = 99


def memcheck(compiler):
    flags = (MULTIPLIER, *MANIFEST["flags"], "-gdwarf-4", "-DMEMCHECK")
    return Build(compiler, flags, ("valgrind", "--quiet", f"--error-exitcode={LEAK_STATUS}"))


def make(folder, name, build, fault=None):
    """Builds a variant. A fault is one of its files, a text in it, and what to put in its place."""
    variant = VARIANTS[name]
    sources = [path for pattern in variant["sources"] for path in sorted(FOLDER.glob(pattern))]
    if fault:
        file, right, wrong = fault
        text = (FOLDER / file).read_text(encoding="utf-8")
        assert right in text
        (folder / file).write_text(text.replace(right, wrong), encoding="utf-8")
        sources[sources.index(FOLDER / file)] = folder / file
    flags = [f"-D{key}={value}" for key, value in variant.get("defines", {}).items()]
    if variant.get("operation") == "scalarmult_base":
        flags.append("-DFIXED_BASE")
    return build.make(folder, CURVE, [HERE / "gls_ladder_probe.c", *sources], f"-I{FOLDER}", *flags)


def special_scalars(name):
    if name == "right-to-left":
        # R1 or R2 is infinity before the last step, or after it.
        low = (2**253 - N - 1) // 2
        return [N // 2, N // 2 + 1, low, 2**252 + low, 2**252 + low - 1, 1, N - 1]
    # A half, or its high or low part, is zero, all ones, or the same as the other's.
    split = VARIANTS[name].get("defines", {}).get("SPLIT", 126)
    halves = (0, 1, -1, 2**split - 1, 2**split, -(2**split), 2**125 - 1)
    pairs = product(halves, repeat=2)
    scalars = [(k1 + k2 * CURVE.eigenvalue) * pow(2, -split, N) % N for k1, k2 in pairs]
    return [k for k in scalars if k]


@cache
def cases(name):
    """The answer to each record. The point changes with each call, so a stale request shows."""
    rng = random.Random(name)
    scalars = special_scalars(name) + [rng.randrange(1, N) for _ in range(8)]
    logarithms = [1] if name == "fixed-base" else [rng.randrange(1, N) for _ in range(3)]
    points = [CURVE.encode_point(CURVE.multiply_base(value)) for value in logarithms]
    found = {}
    for turn, k in enumerate(scalars):
        i = turn % len(points)
        answer = CURVE.multiply_base(k * logarithms[i])
        found[CURVE.encode_scalar(k) + points[i]] = CURVE.encode_point(answer)
    return found


def check(command, name, count=None):
    records = list(cases(name))[:count]
    assert answers(command, records) == [cases(name)[record] for record in records]


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    return cache(lambda name: make(tmp_path_factory.mktemp(name), name, NATIVE))


@pytest.mark.parametrize("name", ["right-to-left", "halve-and-add", "fixed-base", *THREADED])
def test_special_scalars(native, name):
    check(native(name), name)


@pytest.mark.parametrize("cores", [1, 2])
def test_four_threads_are_right_on_fewer_cores(native, cores):
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    if len(allowed) < cores:
        pytest.skip(f"this machine has fewer than {cores} cores")
    check(["taskset", "-c", ",".join(map(str, allowed)), *native("four-core")], "four-core")


def wait_until_asleep(pid, threads):
    deadline = time.monotonic() + 30
    while True:
        stats = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/stat")]
        if [stat.rpartition(")")[2].split()[0] for stat in stats] == ["S"] * threads:
            return
        assert time.monotonic() < deadline, "an idle helper is still running"
        time.sleep(0.02)


def test_idle_helpers_sleep_and_wake(native):
    with subprocess.Popen(
        native("four-core"), stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        try:
            for record, answer in list(cases("four-core").items())[:3]:
                wait_until_asleep(child.pid, threads=4)
                child.stdin.write(record)
                child.stdin.flush()
                assert child.stdout.read(len(answer)) == answer
        finally:
            child.kill()


@pytest.fixture(scope="module")
def tsan(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tsan")
    (folder / "empty.c").write_text("int main(void) { return 0; }\n")
    result = run(TSAN.make(folder, CURVE, [folder / "empty.c"]), [])
    if result.returncode:
        pytest.skip(f"ThreadSanitizer cannot run here: {result.stderr.decode()}")
    return TSAN


@pytest.mark.parametrize("name", THREADED)
def test_the_threads_do_not_race(tmp_path, tsan, name):
    check(make(tmp_path, name, tsan), name)


def test_a_planted_race_is_reported(tmp_path, tsan):
    fault = ("team.c", "memory_order_release", "memory_order_relaxed")
    result = run(make(tmp_path, "two-core", tsan, fault), list(cases("two-core"))[:8])
    assert result.returncode != 0
    assert b"ThreadSanitizer: data race" in result.stderr


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_no_thread_branches_on_the_secret(tmp_path, compiler):
    check(make(tmp_path, "two-core", memcheck(compiler)), "two-core", count=2)


def test_a_branch_planted_in_a_helper_is_reported(tmp_path):
    right = "gls_negate_if(k->negative, r);"
    fault = ("halve_and_add.c", right, "if (k->negative) gls_negate_if(~(ct_mask)0, r);")
    result = run(make(tmp_path, "two-core", memcheck("gcc"), fault), list(cases("two-core"))[:1])
    assert result.returncode == LEAK_STATUS
    assert b"Conditional jump or move depends on uninitialised value" in result.stderr
