from itertools import islice

import numpy as np
import pytest

from ladderboard.curves import all_curves, find_curve
from ladderboard.operations import OPERATIONS, Scalarmult
from ladderboard.operations.scalars import random_scalars

K163 = find_curve("k163")


@pytest.mark.parametrize("name", OPERATIONS)
def test_cheap_answers_equal_those_computed_the_long_way(name):
    operation = OPERATIONS[name](K163, 5)
    cases = [*islice(operation.random_cases(), 3), *islice(operation.edge_cases(), 6)]
    for case in [*cases, *operation.fixed_secret_cases()]:
        # A fresh operation knows no logarithms.
        assert OPERATIONS[name](K163, 0).answer(case.inputs, case.count) == case.expected
        assert len(case.expected) == operation.output_size(case.count)


@pytest.mark.parametrize("name", OPERATIONS)
def test_cases_follow_from_the_seed(name):
    first, again, other = (next(OPERATIONS[name](K163, seed).random_cases()) for seed in (1, 1, 2))
    assert first == again != other


def test_the_first_edge_cases_are_1_and_n_minus_1():
    scalars = [case.inputs[0] for case in islice(Scalarmult(K163, 1).edge_cases(), 2)]
    assert scalars == [K163.encode_scalar(1), K163.encode_scalar(K163.n - 1)]


@pytest.mark.parametrize("curve", all_curves().values(), ids=lambda curve: curve.id)
def test_scalars_are_in_range_and_fill_it(curve):
    rows = random_scalars(curve, np.random.default_rng(1), 500)
    scalars = [int.from_bytes(row.tobytes(), "big") for row in rows]
    fixed = [int.from_bytes(k, "big") for k in Scalarmult(curve, 1).fixed_secrets().values()]
    assert all(0 < k < curve.n for k in scalars + fixed)
    assert min(scalars) < curve.n // 20 and max(scalars) > curve.n * 19 // 20


@pytest.mark.parametrize("name", ["scalarmult", "scalarmult_batch"])
def test_one_draw_repeats_no_scalar_or_point(name):
    operation = OPERATIONS[name](K163, 1)
    count = operation.bench_counts[0]
    calls = operation.distinct_calls(count)
    inputs, outputs = operation.draw_solved(np.random.default_rng(1), calls, count)
    assert (
        operation.answer(tuple(rows[0].tobytes() for rows in inputs), count) == outputs[0].tobytes()
    )
    for rows in inputs:
        assert len(np.unique(rows.reshape(calls * count, -1), axis=0)) == calls * count
