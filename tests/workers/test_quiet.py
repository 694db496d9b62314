"""Finding the quiet moments of a core, waiting for them, and making a figure from them."""

import io
import platform
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ladderboard.errors import BadInput
from ladderboard.plan import make_plan
from ladderboard.submission.variants import read_variants
from ladderboard_leakage.dudect import DudectTest, draw_groups
from ladderboard_leakage.timings import Timings
from ladderboard_workers import patience
from ladderboard_workers.budget import Budget
from ladderboard_workers.checks.bench import measured
from ladderboard_workers.checks.bench.estimate import estimate, is_rough, mean
from ladderboard_workers.checks.bench.sampling import judge_slices, typical_ticks
from ladderboard_workers.evaluate import evaluate
from ladderboard_workers.host import this_host
from ladderboard_workers.targets.native.program import Calls
from ladderboard_workers.targets.native.protocol import PROBE, STRETCH
from ladderboard_workers.targets.native.timing import clock, window
from ladderboard_workers.targets.native.timing.slices import (
    CHAIN_CYCLES,
    SENTINEL_STEPS,
    read_slices,
)
from ladderboard_workers.targets.native.timing.stretches import STRETCH_NS, read_stretches
from ladderboard_workers.targets.native.timing.timer import NativeTimer
from tests.support.repositories import toy
from tests.support.submissions import evaluated, planted


def quiet_slices(sentinel, wide):
    probes = np.zeros(2, PROBE)
    probes["chain"], probes["sentinel"] = CHAIN_CYCLES, sentinel * SENTINEL_STEPS
    probes["narrow"], probes["wide"] = 1000 * bool(wide), 1000 * wide
    probes["wall_ns"] = probes["cpu_ns"] = [0, 1000]
    calls = Calls([], 1, None, None, 1, probes, 1, 0, 0, False)
    return read_slices(calls, ticks_are_cycles=False).quiet(1.0).all()


def test_the_window_sees_a_stalled_sibling_and_the_sentinel_stands_in_for_it():
    assert quiet_slices(1.0, wide=1.1) and not quiet_slices(1.0, wide=1.7)
    assert quiet_slices(1.1, wide=1.1) and not quiet_slices(1.5, wide=1.1)
    assert quiet_slices(1.0, wide=0) and not quiet_slices(1.1, wide=0)
    assert not quiet_slices(1.0, wide=0.2)


@pytest.mark.parametrize(
    ("sizes", "gap"), [({224, 448}, 336), ({224}, 0), ({448, 480}, 0), (set(), 0)]
)
def test_the_probe_is_tuned_only_by_a_whole_buffer_and_its_half(sizes, gap):
    assert window.tuned_gap(sizes) == gap


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 has the probe")
def test_the_sizes_of_the_buffer_are_remembered_between_sweeps(tmp_path, monkeypatch):
    monkeypatch.setattr(clock, "cache_folder", lambda: tmp_path)
    sweeps = [[448] * 300 + [896], [224] * 300]
    monkeypatch.setattr(window, "sweep", lambda cpu: window.repeated(sweeps.pop()))
    monkeypatch.setattr(clock.Clock, "_counts_cycles", lambda clock, event: False)
    host = this_host()
    gaps = [clock.Clock(host.processor, host.sandbox).window_gap(0) for _ in range(3)]
    assert gaps == [0, 336, 336]


def samples(cycles, sentinel, on_core=1.0, processes=10):
    size = len(cycles)
    columns = {
        "cycles": np.asarray(cycles, float),
        "typical": np.asarray(cycles, float),
        "sentinel": np.broadcast_to(sentinel, size),
        "on_core": np.broadcast_to(on_core, size),
        "own_time": np.broadcast_to(on_core, size),
        "window": np.zeros(size),
        "steady": np.ones(size, bool),
        "paused": np.zeros(size, bool),
        "calls": np.ones(size, int),
        "process": np.arange(size) * processes // size,
    }
    return measured.samples_of(columns | judge_slices(columns, 1.0))


@pytest.mark.parametrize(
    ("quiet_slices", "noisy", "width"), [(60, False, 0.01), (5, True, 0.08), (0, True, 1.2)]
)
def test_the_interval_covers_the_quiet_figure(quiet_slices, noisy, width):
    rng = np.random.default_rng(1)
    slowdown = np.where((np.arange(2000) - 50) % 200 < quiet_slices, 1, rng.uniform(1.7, 2, 2000))
    found = estimate(samples(1e5 * slowdown * rng.normal(1, 0.002, 2000), slowdown))
    assert found.noisy == noisy and found.low < 1e5 < found.high
    assert found.high - found.low < width * 1e5


def test_quiet_samples_that_disagree_are_noisy_by_no_more_than_they_disagree():
    found = estimate(samples(np.repeat([100_000, 110_000] * 3, 50), 1.0, processes=6))
    assert found.noisy and 90_000 < found.low < 100_000 < 110_000 < found.high < 120_000


@pytest.mark.parametrize("cycles", [2e5, 1e6])
def test_the_mean_counts_rare_slow_calls_though_few_of_them_are_quiet(cycles):
    slow = np.arange(1600) % 16 == 0
    preempted = slow & (np.arange(1600) % 160 > 0)
    on_core = np.where(preempted, 0.5, 1)
    found = samples(np.where(slow, cycles, 1e5) / on_core, 1.0, on_core)
    assert estimate(found).cycles == 1e5
    assert mean(found) == pytest.approx((15e5 + cycles) / 16)


@pytest.mark.parametrize("slice_calls", [1, 2, 25, 100])
def test_slow_calls_within_a_slice_do_not_move_its_typical_call(slice_calls):
    rng = np.random.default_rng(1)
    ticks = np.where(rng.random(4001) < 1 / 16, 80_000, 8000).astype(np.uint64)
    assert np.median(typical_ticks(ticks, slice_calls)) == 8000
    spread = rng.uniform(1e5, 3e5, 400_001).astype(np.uint64)
    assert np.median(typical_ticks(spread, slice_calls)) == pytest.approx(2e5, rel=0.01)


def test_the_typical_call_is_finer_than_the_clock():
    assert typical_ticks(np.array([26, 26, 26, 52, 9000], np.uint64), 5) == [32.5]


@pytest.mark.parametrize(("sleeps", "preemptions", "own"), [(1, 0, 1), (0, 1, 0.25), (1, 1, 0.25)])
def test_time_asleep_is_the_codes_own_and_time_preempted_is_not(sleeps, preemptions, own):
    probes = np.zeros(2, PROBE)
    probes["chain"], probes["wall_ns"], probes["cpu_ns"] = CHAIN_CYCLES, [0, 1000], [0, 250]
    probes["sleeps"], probes["preemptions"] = [0, sleeps], [0, preemptions]
    slices = read_slices(
        Calls([], 1, None, None, 1, probes, 1, 0, 0, False), ticks_are_cycles=False
    )
    assert (slices.on_core, slices.own_time) == (0.25, own)


@pytest.mark.parametrize(
    ("calls", "scatter", "rough"), [(40, 0.013, True), (40, 0.003, False), (200, 0.1, False)]
)
def test_long_calls_that_scatter_ask_for_more_up_to_a_limit(calls, scatter, rough):
    found = samples(2e7 * np.random.default_rng(1).normal(1, scatter, calls), 1.0)
    assert not is_rough(found)
    assert is_rough(replace(found, paused=found.quiet)) == rough


def stretches_of(call_cycles, loss):
    """Two calls, with a rehearsal at each pause. A tick is a cycle and a nanosecond."""
    rows, work = [], STRETCH_NS - loss
    for call in range(2):
        pauses, rest = divmod(call_cycles, work)
        rows += [(call, STRETCH_NS, 0), (call, STRETCH_NS, work // 3)] * pauses + [(call, rest, 0)]
    made = np.zeros(len(rows), STRETCH)
    made["call"], made["ticks"], made["rehearsed_steps"] = np.transpose(rows)
    made["wall_ns"] = made["cpu_ns"] = made["ticks"]
    made["chain"] = CHAIN_CYCLES
    return made


@given(st.integers(10**5, 10**7), st.integers(0, 50_000))
def test_the_cost_of_the_pauses_is_taken_off(cycles, loss):
    least, most = read_stretches(stretches_of(cycles, loss), 2, 0, ticks_are_cycles=False)
    assert [*least, *most] == pytest.approx([cycles] * 4, rel=1e-4)


def test_a_busy_or_late_stretch_widens_the_bounds_of_its_call_alone():
    busy, late = stretches_of(10**7, 10_000), stretches_of(10**7, 10_000)
    busy["busy_probes"][0] = 2
    for name in ("ticks", "wall_ns", "cpu_ns"):
        late[name][0] += 5 * 10**6
    least, most = read_stretches(busy, 2, 0, ticks_are_cycles=False)
    assert list(most - least) == pytest.approx([0.6 * STRETCH_NS, 0])
    least, most = read_stretches(late, 2, 0, ticks_are_cycles=False)
    assert (least[0], most[0], least[1]) == pytest.approx((1e7, 1.5e7, 1e7), rel=0.02)


@pytest.mark.parametrize(
    ("code", "paused"),
    [("spend(20000000)", True), ("spend(20000000); assert(!usleep(900))", False)],
)
def test_a_long_call_is_paused_unless_it_sleeps(code, paused):
    report, raw = evaluated(planted(before=code), "bench", budget=0.5)
    assert np.load(io.BytesIO(raw["bench"]))["paused"].any() == paused
    assert report.checks.bench.ci95[0] < 3e7 and report.checks.bench.ci95[1] > 1.5e7


def test_waiting_is_excused_only_as_far_as_the_patience_lasts():
    budget = Budget(0, patience.Patience(100))
    with budget.part(0) as part:
        assert [part.excuse(60) for _ in range(3)] == [60, 40, 0]
    assert budget.waited == 100 and 90 < budget.left() <= 100


def test_the_limit_follows_the_budget_unless_it_is_set(monkeypatch):
    monkeypatch.delenv(patience.VARIABLE)
    assert [patience.patience_for(budget).left for budget in (5, 30, 900)] == [15, 90, 120]
    for text in ("soon", "-1", "nan"):
        monkeypatch.setenv(patience.VARIABLE, text)
        with pytest.raises(BadInput, match=patience.VARIABLE):
            patience.patience_for(5)


@pytest.mark.parametrize(
    ("quiet", "order"), [(True, ["verify", "bench", "size"]), (False, ["verify", "size", "bench"])]
)
def test_other_checks_fill_the_wait_and_then_bench_waits(monkeypatch, quiet, order):
    monkeypatch.setenv(patience.VARIABLE, "0.3")
    monkeypatch.setattr(NativeTimer, "has_quiet_core", lambda timer: quiet)
    monkeypatch.setattr(measured, "BUSY_SHARE", 2)
    monkeypatch.setattr(measured, "ENOUGH_QUIET_SAMPLES", np.inf)
    started = []

    def note(report):
        started.extend(name for name, check in report.checks if check and check.status == "running")

    plan = make_plan(["bench,size"], budget=0.5)
    report, _ = evaluate(read_variants(toy())[0], plan, this_host(), note)
    assert started == order
    assert 0 < report.checks.bench.waited_seconds <= 0.3


@pytest.mark.parametrize(("leak", "confirmed"), [(0, False), (40, True)])
def test_a_test_that_may_end_early_does_so_only_with_no_suspect(leak, confirmed):
    class Source:
        rng, batches = np.random.default_rng(1), 100

        def restart(self):
            pass

        def seconds_left(self):
            return self.batches

        def measure(self, fixed):
            self.batches, groups = self.batches - 1, draw_groups(self.rng, 2000, fixed)
            ticks = self.rng.normal(9000, 100, 2000).round() + leak * (groups == 2)
            return Timings(ticks, groups, np.ones(2000), np.ones(2000, bool))

    test = DudectTest(source := Source(), secret_count=2)
    test.run(lambda screening: screening.would_find(300, source.rng))
    assert test.secrets[2].confirmed == confirmed and source.batches > 50
    assert not Timings.join(test.sets[0]).would_find(3, source.rng)
