"""The profile of `bench` on a noisy clock: sampled cycles, and counted instructions."""

from collections import Counter
from collections.abc import Mapping
from math import ceil

from ladderboard.operations import Stream
from ladderboard.report import BenchResult, CallNode, CycleProfile, FunctionShare
from ladderboard_workers.checks import call_tree
from ladderboard_workers.checks.context import CheckOutput, Context
from ladderboard_workers.errors import EvaluationError, SubmissionFailure, Unavailable
from ladderboard_workers.targets.profiler import Profiler, Stack
from ladderboard_workers.targets.timer import Timer

# Both are for each second of the variant's budget. Together they take about 3 % of it.
_SAMPLES, _INSTRUCTIONS = 400, 2_000_000
_MAX_SAMPLES, _PROCESS_SAMPLES = 100_000, 2000

PROFILE_FAILURES = SubmissionFailure, Unavailable, EvaluationError


def with_profile(output: CheckOutput, context: Context, timer: Timer) -> CheckOutput:
    """Adds a profile to the result. One that cannot be taken says why, and fails nothing."""
    result = output.result
    assert isinstance(result, BenchResult)
    if result.busy_threads:
        return output
    stacks, instructions, missing = Counter[Stack](), {}, []
    try:
        stacks = _sampled(context, timer)
    except PROFILE_FAILURES as reason:
        missing.append(f"it could not be sampled: {reason}")
    try:
        instructions = counted_instructions(context, result.cycles)
    except PROFILE_FAILURES as reason:
        missing.append(f"its instructions were not counted: {reason}")
    profile = CycleProfile(
        samples=stacks.total(), call_tree=_tree(stacks), message="; ".join(missing) or None
    )
    figures = {
        "instructions": round(sum(instructions.values()), 2) if instructions else None,
        "functions": _functions(stacks, instructions) or None,
        "profile": profile,
    }
    return output._replace(result=result.model_copy(update=figures))


def profiler_of(context: Context) -> Profiler:
    assert context.instruments.profiler, "a target with a timer has one"
    return context.instruments.profiler


def _sampled(context: Context, timer: Timer) -> Counter[Stack]:
    operation = context.operation
    sampling = profiler_of(context).sampling(context.verified, operation.bench_counts[-1])
    rng = operation.generator(Stream.PROFILE)
    wanted = min(_SAMPLES * context.budget_seconds, _MAX_SAMPLES)
    with timer.reserve(timer.cores()) as reservation:
        for _ in range(ceil(wanted / _PROCESS_SAMPLES)):
            if sampling.samples < wanted:
                samples = min(ceil(wanted), _PROCESS_SAMPLES)
                sampling.sample(int(rng.integers(1 << 62)), reservation.cpus, samples)
    return sampling.stacks()


def counted_instructions(
    context: Context, cycles: float, length: int | None = None
) -> dict[str, float]:
    """Each function's instructions, in the unit of work that `cycles` is for."""
    operation, most = context.operation, int(_INSTRUCTIONS * context.budget_seconds)
    counts = operation.bench_counts if length is None else (length,)
    steps = operation.bench_steps
    if cycles * steps > most:
        raise Unavailable("a call this long needs a larger budget")
    *shorter, counted = (profiler_of(context).instructions(count, 6 * most) for count in counts)
    for fewer in shorter:
        counted.subtract(fewer)
    return {name: count / steps for name, count in counted.items()}


def _functions(stacks: Counter[Stack], instructions: Mapping[str, float]) -> list[FunctionShare]:
    own, total = call_tree.by_function(stacks), call_tree.with_callees(stacks)
    ranked = sorted(total, key=lambda name: (-own[name], -total[name], name))
    return [
        FunctionShare(
            name=name,
            share=round(own[name] / stacks.total(), 5),
            total_share=round(total[name] / stacks.total(), 5),
            instructions=round(instructions[name], 2) if name in instructions else None,
        )
        for name in ranked[: call_tree.MAX_FUNCTIONS]
    ]


def _tree(stacks: Counter[Stack]) -> list[CallNode]:
    shares = call_tree.tree_shares(stacks)
    return [call_tree.node(chain, shares[chain]) for chain in call_tree.widest(shares)]
