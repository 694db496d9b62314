"""Compares the speed of two builds. On a noisy clock they take turns on one core."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

import numpy as np

from ladderboard.operations import Rows, Stream
from ladderboard.report.comparison import LengthPairing, Pairing, Speed
from ladderboard_workers.budget import Budget
from ladderboard_workers.checks.bench.estimate import median_interval
from ladderboard_workers.checks.bench.lengths import cycles_per_byte
from ladderboard_workers.checks.bench.profile import PROFILE_FAILURES
from ladderboard_workers.checks.context import Context, as_npz
from ladderboard_workers.checks.counting import Cost, calls_to_profile, random_costs
from ladderboard_workers.checks.paired_mean import CERTAIN, MeanRatio, Turn, mean_ratio
from ladderboard_workers.checks.paired_profile import exact_changes, sampled_changes
from ladderboard_workers.errors import EvaluationError, SubmissionFailure, Unavailable
from ladderboard_workers.targets.cycle_counter import CycleCounter
from ladderboard_workers.targets.slices import ON_CORE
from ladderboard_workers.targets.timer import Timer, TimingSession

MIN_PAIRS, MAX_PAIRS = 10, 400
FINEST_THRESHOLD = 0.2
"""In per cent. Two processes of one program differ by about this much."""

_TURNS, _MORE_TURNS = 24, 512
_LONG_PAIR = 3  # one pair in so many takes more turns, to meet work that every nth call does
_TURN_CALLS = 8
_TURN_SECONDS = 200e-6, 1.5e-3  # the longest still fits between two preemptions
_PROCESS_SECONDS = 0.05
_MIN_WHOLE_TURNS = 3
_MIN_CALLS = 100  # so that one slow input in 16 is all but certain to come up
_DOUBTFUL_CALLS = 4  # fewer slow calls than this may well be interruptions
_MIN_SLOWDOWN_CYCLES = 10  # moving a short call's code can cost this much

_Costs = dict[tuple[bytes, ...], Cost]


class SideFailure(Exception):
    """One of the two misbehaved while it was timed."""

    def __init__(self, context: Context, failure: SubmissionFailure) -> None:
        self.context, self.failure = context, failure


def paired_benchmark(
    old: Context, new: Context, threshold: float, budget: Budget, *, profile: bool = False
) -> tuple[Pairing, bytes]:
    """The comparison, and its raw samples. `threshold` is in per cent.

    With `profile` it also finds the functions that changed, in a second budget as large.
    """
    match old.instruments.cycles, new.instruments.cycles:
        case Timer() as old_timer, Timer() as new_timer:
            builds = [(old, old_timer), (new, new_timer)]
            if old.operation.lengths or new.operation.lengths:
                paired = _pair_each_length(builds, threshold, budget)
            else:
                paired = _pair_with_timers(builds, new.operation.bench_counts, threshold, budget)
            return _profiled(
                old, new, paired, budget
            ) if profile else paired.pairing, paired.samples
        case CycleCounter() as old_counter, CycleCounter() as new_counter:
            if old.variant.target == new.variant.target:
                return _pair_exactly([(old, old_counter), (new, new_counter)], threshold, budget)
    raise Unavailable("the two have different targets")


class _Paired(NamedTuple):
    pairing: Pairing
    samples: bytes
    cycles: tuple[float, float]
    """The median of each, in the unit of work of `bench`."""

    sleeps: bool


def _profiled(old: Context, new: Context, paired: _Paired, budget: Budget) -> Pairing:
    pairing = paired.pairing
    try:
        if paired.sleeps:
            raise Unavailable("it sleeps, and samples would miss that time")
        found = sampled_changes(old, new, pairing, paired.cycles[0], Budget(budget.seconds))
    except PROFILE_FAILURES as reason:
        found = {"message": pairing.message or f"its functions could not be sampled: {reason}"}
    return pairing.model_copy(update=found)


def _pair_each_length(
    builds: list[tuple[Context, Timer]], threshold: float, budget: Budget
) -> _Paired:
    """The verdict is that of the usual length, unless another is slower."""
    old, new = (context.operation for context, _ in builds)
    if not (shared := sorted(set(old.lengths) & set(new.lengths))):
        raise Unavailable("the two have no message length in common")
    seconds = budget.left() / len(shared)
    paired = {at: _pair_with_timers(builds, (at,), threshold, Budget(seconds)) for at in shared}
    lengths = [
        LengthPairing.model_validate(dict(found.pairing) | {"bytes": at, "cycles": found.cycles})
        for at, found in paired.items()
    ]
    slower = [
        entry
        for entry in lengths
        if entry.verdict == "slower" and (entry.ratio - 1) * entry.cycles[0] > _MIN_SLOWDOWN_CYCLES
    ]
    usual = new.bench_counts[0] if new.bench_counts[0] in shared else shared[-1]
    shown = max(slower, key=lambda entry: entry.ratio).bytes if slower else usual
    slopes = tuple(cycles_per_byte({x.bytes: x.cycles[side] for x in lengths}) for side in (0, 1))
    figures = {"message_bytes": shown, "lengths": lengths}
    figures |= {} if None in slopes else {"cycles_per_byte": slopes}
    return paired[shown]._replace(pairing=paired[shown].pairing.model_copy(update=figures))


def _pair_with_timers(
    builds: list[tuple[Context, Timer]], counts: Sequence[int], threshold: float, budget: Budget
) -> _Paired:
    """Takes MIN_PAIRS pairs of processes whatever the budget, and more until it is sure."""
    new, new_timer = builds[1]
    margin = max(threshold, FINEST_THRESHOLD) / 100
    pairs: list[tuple[Sequence[float], Sequence[float]]] = []
    ratios: list[float] = []
    turns: list[list[tuple[Turn, Turn]]] = []
    cores = max(timer.cores() for _, timer in builds)
    with new_timer.reserve(cores) as reservation, ExitStack() as held:
        budget.restart()
        sides = []
        for context, timer in builds:
            session = timer.open(context.verified, reservation, Stream.PAIRING)
            sides.append(_Side(context, timer, held.enter_context(closing(session)), counts))
        rng = new.operation.generator(Stream.PAIRING)
        while len(pairs) < MIN_PAIRS or (
            len(pairs) < MAX_PAIRS
            and budget.left() > 0
            and not _is_settled(ratios, mean_ratio(turns), sides[0].calls, margin)
        ):
            most_turns = _TURNS if len(pairs) % _LONG_PAIR else _MORE_TURNS
            turns.append(_one_pair(sides, rng, most_turns))
            before, after = _costs(turns[-1])
            pairs.append((before, after))
            ratios.append(float(np.median(np.divide(after, before))))
        for side in sides:
            side.conclude()
    pairing = judged(ratios, mean_ratio(turns), margin)
    old_cost, new_cost = (np.concatenate(costs) for costs in zip(*pairs, strict=True))
    pair = np.repeat(np.arange(len(pairs)), [len(costs) for costs, _ in pairs])
    old_cycles, new_cycles = (round(float(np.median(side.cycles)), 1) for side in sides)
    samples = as_npz(old=old_cost, new=new_cost, pair=pair)
    sleeps = any(np.mean(side.asleep) > 1 - ON_CORE for side in sides)
    return _Paired(pairing, samples, (old_cycles, new_cycles), sleeps)


def judged(ratios: Sequence[float], mean: MeanRatio, margin: float) -> Pairing:
    """The median of the pairs' ratios decides, unless the mean clearly says more."""
    median, (low, high) = float(np.median(ratios)), median_interval(ratios)
    verdict, message = _verdict(median, low, high, margin), None
    by_mean = False
    if mean.is_slower(margin):
        by_mean = verdict != "slower" or mean.interval(CERTAIN)[0] > high + margin
        verdict = "slower"
    elif verdict in ("same", "inconclusive") and mean.is_faster(margin):
        by_mean, verdict = True, "faster"
    elif verdict != "slower" and mean.is_suspect(margin, _DOUBTFUL_CALLS):
        verdict, message = "inconclusive", "the mean may be slower; a larger budget would tell"
    ratio, (low, high) = (mean.ratio, mean.interval()) if by_mean else (median, (low, high))
    return Pairing(
        verdict=verdict,
        ratio=round(ratio, 5),
        ci95=(round(low, 5), round(high, 5)),
        statistic="mean" if by_mean else "median",
        median_ratio=round(median, 5),
        mean_ratio=round(mean.ratio, 5),
        mean_ci95=(round(mean.interval()[0], 5), round(mean.interval()[1], 5)),
        pairs=len(ratios),
        message=message,
    )


def _pair_exactly(
    builds: list[tuple[Context, CycleCounter]], threshold: float, budget: Budget
) -> tuple[Pairing, bytes]:
    """Compares the counts of the same random cases."""
    before, after = (_costs_by_inputs(*build, Budget(budget.seconds / 3)) for build in builds)
    if len(before.keys() & after.keys()) < min(len(before), len(after)):
        after = _replayed(before, *builds[1], budget)
    counts = np.array([(before[key].cycles, after[key].cycles) for key in before if key in after])
    if not len(counts):
        raise EvaluationError("the two builds have no case in common that they answer alike")
    ratio = float(counts[:, 1].sum() / max(counts[:, 0].sum(), 1))
    verdict = _verdict(ratio, ratio, ratio, threshold / 100)
    shared = [key for key in before if key in after][: calls_to_profile(counts[0, 0])]
    functions = [
        _cycles_by_function(*build, [costs[key] for key in shared])
        for build, costs in zip(builds, (before, after), strict=True)
    ]
    pairing = Pairing(
        verdict=verdict,
        ratio=ratio,
        ci95=(ratio, ratio),
        statistic="mean",
        mean_ratio=ratio,
        mean_ci95=(ratio, ratio),
        pairs=len(counts),
        functions=exact_changes(*functions),
    )
    return pairing, as_npz(old=counts[:, 0], new=counts[:, 1], pair=np.arange(len(counts)))


def _cycles_by_function(
    context: Context, counter: CycleCounter, costs: Sequence[Cost]
) -> dict[str, float]:
    """The mean over these calls, in the unit of work of `bench`."""
    with _blamed(context):
        spent = [
            counter.cycles_by_function(executions)
            for executions in zip(*(cost.executions for cost in costs), strict=True)
        ]
    return {name: costs[0].of([at[name] for at in spent]) / len(costs) for name in spent[-1]}


def _costs_by_inputs(context: Context, counter: CycleCounter, budget: Budget) -> _Costs:
    with _blamed(context):
        costs = random_costs(context, counter, budget)
    return {cost.executions[-1].case.inputs: cost for cost in costs}


def _replayed(costs: _Costs, context: Context, counter: CycleCounter, budget: Budget) -> _Costs:
    """What another build's calls cost on this one. Keys that each made for itself may differ."""
    replayed: _Costs = {}
    drawn = context.operation.draw(np.random.default_rng(0), 1, context.operation.bench_counts[0])
    sizes = [rows.size for rows in drawn]
    with closing(counter.session()) as session:
        for inputs, cost in costs.items():
            if list(map(len, inputs)) != sizes or (replayed and budget.left() <= 0):
                break
            [theirs] = cost.executions
            ours = session.execute(theirs.case, theirs.randomness)
            if ours.failure:
                break
            if context.operation.agrees(ours.output, theirs.output, "xy"):
                replayed[inputs] = cost._replace(executions=[ours])
    return replayed


@contextmanager
def _blamed(context: Context) -> Iterator[None]:
    try:
        yield
    except SubmissionFailure as failure:
        raise SideFailure(context, failure) from failure


def _verdict(ratio: float, low: float, high: float, margin: float) -> Speed:
    if ratio > 1 + margin and low > 1 + margin / 2:
        return "slower"
    if ratio < 1 - margin and high < 1 - margin / 2:
        return "faster"
    is_near = abs(ratio - 1) <= margin and max(high - 1, 1 - low) <= 1.5 * margin
    return "same" if is_near else "inconclusive"


def _is_settled(ratios: Sequence[float], mean: MeanRatio, calls: int, margin: float) -> bool:
    """Whether more pairs would change nothing. It is asked often, so its interval is wider."""
    low, high = median_interval(ratios, 0.995)
    if low > 1 + margin or (mean.is_slower(margin) and mean.interval(CERTAIN)[0] > high):
        return True
    is_clear = high < 1 - margin or 1 - margin < low <= high < 1 + margin
    return is_clear and calls >= _MIN_CALLS and not mean.is_suspect(margin)


class _Side:
    def __init__(
        self, context: Context, timer: Timer, session: TimingSession, counts: Sequence[int]
    ) -> None:
        self.context, self.timer, self.session, self._counts = context, timer, session, counts
        self.cycles: list[float] = []
        self.asleep: list[float] = []
        self.calls = 0
        self._drawn: dict[int, tuple[list[Rows], Rows | None]] = {}

    @property
    def max_calls(self) -> int:
        """The most calls for one process, which is to see no input twice."""
        operation = self.context.operation
        return max(min(map(operation.distinct_calls, self._counts)), 2)

    def draw(self, seed: int, calls: int) -> None:
        operation = self.context.operation
        self._drawn = {
            count: operation.draw_solved(np.random.default_rng(seed), calls, count)
            for count in self._counts
        }

    def turn(self, part: slice, *, in_cycles: bool) -> Turn:
        """Times these calls. With two counts, the cost is what the longer calls take more."""
        ticks, cycles, own_time = [], [], []
        for count, (inputs, expected) in self._drawn.items():
            answers = None if expected is None else expected[part]
            with _blamed(self.context):
                calls = self.session.time([rows[part] for rows in inputs], count, answers)
            slices = calls.slices
            ticks.append(float(calls.ticks.sum()) - slices.overhead_ticks * len(calls.ticks))
            cycles.append(ticks[-1] * float(np.median(slices.cycles_per_tick)))
            own_time.append(max(float(slices.own_time.min()), 0))
            self.asleep.append(float(np.mean(slices.own_time - slices.on_core)))
        size, steps = len(calls.ticks), self.context.operation.bench_steps
        self.cycles.append((cycles[-1] - sum(cycles[:-1])) / size / steps)
        self.calls += size if part.start else 0
        *shorter, cost = cycles if in_cycles else ticks
        if min(own_time) >= ON_CORE:
            return Turn(*[max(cost - sum(shorter), 1)] * 2)
        most = cost - sum(shorter) * own_time[0]
        return Turn(max(most, 2), max(cost * own_time[-1] - sum(shorter), 1))

    def restart(self) -> None:
        with _blamed(self.context):
            self.session.restart()

    def conclude(self) -> None:
        with _blamed(self.context):
            self.session.validate()


def _one_pair(
    sides: list[_Side], rng: np.random.Generator, most_turns: int
) -> list[tuple[Turn, Turn]]:
    """Both sides' turns, in two fresh processes that get the same inputs."""
    seconds = max(side.session.call_seconds for side in sides)
    most = min(side.max_calls for side in sides)
    size = max(min(_TURN_CALLS, int(_TURN_SECONDS[1] / seconds)), int(_TURN_SECONDS[0] / seconds))
    size = max(min(size, most // 4, *(side.session.calls_per_request() for side in sides)), 1)
    turns = max(min(most_turns, most // size - 1, int(_PROCESS_SECONDS / (size * seconds))), 1)
    seed = int(rng.integers(1 << 62))
    warming, *parts = (slice(turn * size, (turn + 1) * size) for turn in range(turns + 1))
    taken: tuple[list[Turn], list[Turn]] = [], []
    # The waiting threads of one would spin on the cores of the other, so then each has one go.
    apart = any(side.timer.threaded for side in sides)
    for side in sides:
        side.draw(seed, (turns + 1) * size)
    for go in [[warming, *parts]] if apart else [[part] for part in (warming, *parts)]:
        for index in rng.permutation(2):
            taken[index].extend(sides[index].turn(part, in_cycles=apart) for part in go)
            if apart:
                sides[index].restart()
    for side in sides:
        side.restart()
    return list(zip(*taken, strict=True))[1:]


def _costs(both: Sequence[tuple[Turn, Turn]]) -> tuple[list[float], list[float]]:
    """Each side's cost in the turns that no other process cut into, if there are enough."""
    whole = [(old, new) for old, new in both if old.whole and new.whole]
    kept = whole if len(whole) >= _MIN_WHOLE_TURNS else both
    return [old.cost for old, _ in kept], [new.cost for _, new in kept]
