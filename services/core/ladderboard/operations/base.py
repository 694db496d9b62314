"""What every operation says: its bytes, its secrets, how to draw inputs and judge answers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.uint8]
"""One argument of many calls: a row of bytes for each call."""


class Stream(IntEnum):
    """The random streams of a run. Their numbers stay, so that a seed keeps giving its inputs."""

    FIELD_ELEMENTS = 0
    FIXED_SECRETS = 1
    SIZE = 2
    BENCH = 3
    TIMING = 4
    THREADS = 5
    FLOW = 6
    POWER = 7
    DISCOVERY = 8
    PAIRING = 9
    FAULTS = 22
    PROFILE = 23


class CallingConvention(NamedTuple):
    """How a harness, on any processor, calls an operation."""

    expression: str
    """The call in C, in terms of out, in[], count and function."""

    function: int = 0
    """The operation's number, in a program that has several."""

    aligned: bool = False
    writes_inputs: bool = False
    macros: tuple[str, ...] = ()
    setup: str = "lb_init"
    """What runs before the first call, for a message."""

    @property
    def flags(self) -> list[str]:
        """The compiler's flags for the harness."""
        return [*(f"-D{macro}" for macro in self.macros), f"-DLB_CALL={self.expression}"]


@dataclass(frozen=True)
class Case:
    """A call and its right answer."""

    name: str
    inputs: tuple[bytes, ...]
    expected: bytes
    """Empty where the right answer cannot be known."""

    count: int = 1
    edge: bool = True
    """False only for a fresh random case."""


class Operation(ABC):
    """One function that a variant has. Its inputs follow from the seed."""

    name: str
    arguments: tuple[str, ...]
    """The input buffers, in the order of the C function."""

    secrets: tuple[str, ...]
    count_argument: str | None = None
    """The name of the function's last argument, where that is a count."""

    bench_counts: tuple[int, ...] = (1,)
    """With one count, the cost is a call's over that count. With two, it is the slope."""

    lengths: tuple[int, ...] = ()
    """For an operation on messages, whose count is their length in bytes: those that `bench`
    measures, shortest first. The cost is then a whole call's, at the one in `bench_counts`."""

    timing_count = 1
    prepares = False
    """Whether the submission rewrites drawn inputs before they are used."""

    may_draw_secrets = False
    """Whether it may have a secret, such as a key that it makes, though no argument is one."""

    may_compare_inputs = False
    """Whether its first two arguments are a secret and public bytes that it may compare."""

    chooses_groups = False
    """Whether it also decides which calls get a fixed secret."""

    max_calls = 1 << 30
    """The most calls that one request may hold."""

    secret_mask: bytes | None = None
    """If only a part of the first secret counts: 1 for each byte of that part, 0 elsewhere."""

    inconclusive_reason: str | None = None
    """Why a difference in time would not show a leak, if it would not."""

    public_key_consumer: "Operation | None" = None
    """A function that is given what this one publishes, with that as its `secrets`."""

    why_no_native_power: str | None = None
    """Why `power` cannot test it unless its target is the Cortex-M4, if it cannot."""

    random_name = "random"

    def __init__(self, seed: int) -> None:
        self.seed = seed

    @property
    def power_count(self) -> int:
        """The count of a call that `power` records with the Cortex-M4 as the target."""
        return self.timing_count if len(self.bench_counts) == 1 else 1

    @property
    def symbol(self) -> str:
        return f"lb_{self.name}"

    @property
    def convention(self) -> CallingConvention:
        inputs = (f"in[{at}]" for at, name in enumerate(self.arguments) if name != "group")
        arguments = ["out", *inputs, *(["count"] if self.count_argument else [])]
        return CallingConvention(f"{self.symbol}({', '.join(arguments)})")

    def generator(self, stream: Stream) -> np.random.Generator:
        """A fresh generator, at the start of one of the seed's streams."""
        return np.random.default_rng([self.seed, stream])

    @abstractmethod
    def output_size(self, count: int) -> int: ...

    @abstractmethod
    def answer(self, inputs: tuple[bytes, ...], count: int) -> bytes | None:
        """The right output, where that can be known."""

    @abstractmethod
    def draw(self, rng: np.random.Generator, calls: int, count: int) -> list[Rows]:
        """Inputs for timed calls: fresh secrets, and public values that repeat rarely."""

    @abstractmethod
    def fixed_secrets(self) -> dict[str, bytes]:
        """The secrets that a timing test compares with random ones, by name."""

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

    def with_secrets_of(
        self, secret: tuple[bytes, ...], public: tuple[bytes, ...]
    ) -> tuple[bytes, ...]:
        """The secrets of one call, with the public inputs of another."""
        choices = zip(self.arguments, secret, public, strict=True)
        return tuple(own if name in self.secrets else other for name, own, other in choices)

    def with_masks_from(self, seed: int, inputs: tuple[bytes, ...]) -> tuple[bytes, ...]:
        """The same call with other random bits, where an input and not lb_random supplies them."""
        return inputs

    def groups(self, asked: Rows, inputs: Sequence[Rows]) -> Rows:
        """Which fixed secret each call really had, counting from 1."""
        return asked

    def public_part(self, inputs: Sequence[Rows]) -> bytes:
        named = zip(self.arguments, inputs, strict=True)
        return b"".join(rows.tobytes() for name, rows in named if name not in self.secrets)

    def secret_case_name(self, secret: str) -> str:
        return f"the {secret} secret"

    @property
    def bench_steps(self) -> int:
        """The units of work by which `bench` divides: those that its longest call adds."""
        *shorter, longest = self.bench_counts
        return 1 if self.lengths else longest - sum(shorter)

    def distinct_calls(self, count: int) -> int:
        """The most calls for which one draw repeats no public value."""
        return 4096

    def agrees(self, output: bytes, expected: bytes, coordinates: str) -> bool:
        return output == expected

    def describe(self, inputs: tuple[bytes, ...], count: int) -> list[tuple[str, str]]:
        """A call's arguments, as names and text."""
        named = [(name, value.hex()) for name, value in zip(self.arguments, inputs, strict=True)]
        return [*named, (self.count_argument, str(count))] if self.count_argument else named


def as_row(value: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(value, np.uint8)
