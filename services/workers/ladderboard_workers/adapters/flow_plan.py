"""The calls that `flow` follows. They never depend on the run's seed, so nor does its verdict."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from ladderboard.operations import Operation, Rows, Stream

FLOW_SEED = 0

Secrets = Mapping[str, bytes | None]
"""The arguments that are secret: each in all its bytes, or in those where its mask is not zero."""

Prepare = Callable[[Sequence[Rows]], list[Rows]]
"""Has the submission rewrite drawn inputs, in the process that then makes the calls."""


@dataclass(frozen=True)
class FlowCall:
    inputs: tuple[bytes, ...]
    count: int = 1
    expected: bytes | None = None
    required: bool = False
    """Whether it is followed whatever it costs. Other calls wait for the budget."""

    accepted: bool | None = None
    """For a function that checks a tag: what it tells its caller, and so makes public."""

    owed: bool = False
    """Whether code that no call has reached cannot be cleared without it. These come early."""


class FlowPlan(NamedTuple):
    secrets: Secrets
    calls: Iterable[FlowCall]
    """The required ones first, and then those most likely to take a path of their own."""

    witness_inputs: Sequence[tuple[bytes, ...]] = ()
    """Inputs whose secrets are likely to differ at a finding, such as all zeros and all ones."""

    gaps: Sequence[str] = ()
    """Why these calls may miss a secret, if they may."""

    maybe_secret: Secrets | None = None
    """Further bytes of the arguments, of which nothing tells whether they are secret or public."""


def flow_rng() -> np.random.Generator:
    return np.random.default_rng([FLOW_SEED, Stream.FLOW])


def secrets_of(operation: Operation) -> Secrets:
    """The secrets that an operation declares. Its mask is for the first."""
    masks = [operation.secret_mask or None]
    return dict(zip_longest(operation.secrets, masks)) if operation.secrets else {}


def single_calls(inputs: Sequence[Rows]) -> Iterator[tuple[bytes, ...]]:
    for rows in zip(*inputs, strict=True):
        yield tuple(row.tobytes() for row in rows)


def every_byte_value(rng: np.random.Generator, size: int) -> Iterator[bytes]:
    """256 values that each look random, and in which every byte takes every value once."""
    order = rng.permutation(256).astype(np.uint8)
    starts, steps = rng.integers(256, size=(2, size), dtype=np.uint8)
    for turn in np.arange(256, dtype=np.uint8):
        yield order[starts + (steps | 1) * turn].tobytes()
