"""What every operation says: its bytes, its secrets, how to draw inputs and judge answers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from ladderboard.curves import Curve

Rows = NDArray[np.uint8]
"""One argument of many calls: a row of bytes for each call."""


@dataclass(frozen=True)
class Case:
    """A call and its right answer."""

    name: str
    inputs: tuple[bytes, ...]
    expected: bytes
    count: int = 1
    edge: bool = True
    """False only for a fresh random case."""


class Operation(ABC):
    """One function of ladderboard.h on one curve. Its inputs follow from the seed."""

    name: ClassVar[str]
    arguments: ClassVar[tuple[str, ...]]
    """The input buffers, in the order of the C function."""

    secrets: ClassVar[tuple[str, ...]]
    count_argument: ClassVar[str | None] = None
    """The name of the function's last argument, where that is a count."""

    bench_counts: ClassVar[tuple[int, ...]] = (1,)
    """With one count, the cost is a call's over that count. With two, it is the slope."""

    timing_count: ClassVar[int] = 1

    def __init__(self, curve: Curve, seed: int) -> None:
        self.curve = curve
        self.seed = seed

    @abstractmethod
    def output_size(self, count: int) -> int: ...

    @abstractmethod
    def answer(self, inputs: tuple[bytes, ...], count: int) -> bytes:
        """The right output, by the reference arithmetic."""

    @abstractmethod
    def edge_cases(self) -> Iterator[Case]:
        """The two that matter most come first."""

    @abstractmethod
    def random_cases(self) -> Iterator[Case]: ...

    @abstractmethod
    def draw(self, rng: np.random.Generator, calls: int, count: int) -> list[Rows]:
        """Inputs for timed calls: fresh secrets, and public values that repeat rarely."""

    @abstractmethod
    def fixed_secrets(self) -> dict[str, bytes]:
        """The secrets that a timing test holds against random ones, by name."""

    def draw_solved(
        self, rng: np.random.Generator, calls: int, count: int
    ) -> tuple[list[Rows], Rows | None]:
        """Like `draw`, with the right outputs too where they cost little."""
        return self.draw(rng, calls, count), None

    def fix_secret(self, inputs: list[Rows], calls: NDArray[np.bool_], secret: bytes) -> None:
        """Gives the chosen calls this value for every secret."""
        for argument, rows in zip(self.arguments, inputs, strict=True):
            if argument in self.secrets:
                rows[calls] = np.resize(as_row(secret), rows.shape[1])

    def fixed_secret_cases(self) -> Iterator[Case]:
        """A case for each fixed secret, so that none is timed before it is verified."""
        rng = np.random.default_rng([self.seed, 1])
        for name, secret in self.fixed_secrets().items():
            inputs = self.draw(rng, 1, 1)
            self.fix_secret(inputs, np.array([True]), secret)
            yield self._case(self.secret_case_name(name), *(rows.tobytes() for rows in inputs))

    def secret_case_name(self, secret: str) -> str:
        return f"the {secret} secret"

    def distinct_calls(self, count: int) -> int:
        """The most calls for which one draw repeats no public value."""
        return 4096

    def agrees(self, output: bytes, expected: bytes, coordinates: str) -> bool:
        return output == expected

    def describe(self, inputs: tuple[bytes, ...], count: int) -> list[tuple[str, str]]:
        """A call's arguments, as names and text."""
        named = [(name, value.hex()) for name, value in zip(self.arguments, inputs, strict=True)]
        return [*named, (self.count_argument, str(count))] if self.count_argument else named

    def _random(self, purpose: str) -> Random:
        return Random(f"{self.seed} {self.curve.id} {purpose}")

    def _case(self, name: str, *inputs: bytes, count: int = 1, edge: bool = True) -> Case:
        known = _answers_of_run(self.name, self.curve, self.seed)
        if (inputs, count) not in known:
            known[inputs, count] = self.answer(inputs, count)
        return Case(name, inputs, known[inputs, count], count, edge)


@lru_cache(maxsize=128)
def _answers_of_run(
    operation: str, curve: Curve, seed: int
) -> dict[tuple[tuple[bytes, ...], int], bytes]:
    """The variants of a run get the same cases, so the reference answers each once."""
    return {}


def as_row(value: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(value, np.uint8)
