"""The scalar multiplications."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import cycle, islice
from random import Random

import numpy as np

from ladderboard.curves import Curve, Point
from ladderboard.curves.invalid_points import invalid_points
from ladderboard.operations.base import Case, Rows, as_row
from ladderboard.operations.multiples import Multiple, random_multiples
from ladderboard.operations.on_curve import CurveOperation
from ladderboard.operations.scalars import edge_scalars, fixed_scalars, random_scalars

RANDOM_CASES = 400  # a fault that shows once in 16 cases escapes once in 10^11 runs
POOL_POINTS = 2048


@lru_cache(maxsize=16 * (RANDOM_CASES + POOL_POINTS))
def _inverse(value: int, n: int) -> int:
    return pow(value, -1, n)


@lru_cache(maxsize=4096)
def _base_multiple(curve: Curve, k: int) -> Point | None:
    """The edge cases of one curve's operations have most of their products in common."""
    return curve.multiply_base(k)


class PointOperation(CurveOperation):
    secrets: tuple[str, ...] = ("k",)

    @property
    def point_argument(self) -> str | None:
        return next((name for name in self.arguments if name not in self.secrets), None)

    def output_size(self, count: int) -> int:
        return 2 * self.curve.field.size * count

    def fixed_secrets(self) -> dict[str, bytes]:
        scalars = fixed_scalars(self.curve, self._random("fixed"))
        return {name: self.curve.encode_scalar(k) for name, k in scalars.items()}

    def distinct_calls(self, count: int) -> int:
        return POOL_POINTS // count

    def draw(self, rng: np.random.Generator, calls: int, count: int) -> list[Rows]:
        return [
            (
                random_scalars(self.curve, rng, calls * count)
                if argument in self.secrets
                else self._pool[np.resize(rng.permutation(POOL_POINTS), calls * count)]
            ).reshape(calls, -1)
            for argument in self.arguments
        ]

    def draw_solved(
        self, rng: np.random.Generator, calls: int, count: int
    ) -> tuple[list[Rows], Rows | None]:
        points, answers = (
            self._multiples("pool", POOL_POINTS),
            self._multiples("answers", RANDOM_CASES),
        )
        python_rng = Random(rng.bytes(16))
        chosen = python_rng.sample(points, calls * count)
        solved = [self._solve(point, python_rng.choice(answers), python_rng) for point in chosen]
        *inputs, outputs = (
            as_row(b"".join(column)).reshape(calls, -1) for column in zip(*solved, strict=True)
        )
        return inputs, outputs

    def random_cases(self) -> Iterator[Case]:
        rng = self._random("cases")
        points, answers = (self._multiples(use, RANDOM_CASES) for use in ("inputs", "answers"))
        for point, answer in zip(points, answers, strict=True):
            *inputs, output = self._solve(point, answer, rng)
            yield Case("a random case", tuple(inputs), output, edge=False)

    def invalid_cases(self) -> Iterator[tuple[Case, Case]]:
        """Calls that must be refused, each with a valid call to follow it."""
        points = invalid_points(self.curve, self._random("invalid"))
        singles = PointOperation.random_cases(self)
        for index, ((name, point), valid) in enumerate(zip(points, cycle(singles))):
            scalars = valid.inputs[:-1]
            if index % 2:  # these clear the point's small part, so a test of the result passes
                scalars = tuple(map(self._cofactor_multiple, scalars))
            yield Case(name, (*scalars, self.curve.encode_point(point)), b""), valid

    def agrees(self, output: bytes, expected: bytes, coordinates: str) -> bool:
        if coordinates == "xy":
            return output == expected
        size = self.curve.field.size
        starts = range(0, len(expected), 2 * size)
        return all(output[at : at + size] == expected[at : at + size] for at in starts)

    def _cofactor_multiple(self, scalar: bytes) -> bytes:
        k = int.from_bytes(scalar, "big")
        return self.curve.encode_scalar(k - k % self.curve.cofactor)

    def _multiples(self, purpose: str, count: int) -> list[Multiple]:
        multiples = random_multiples(self.curve, f"{self.seed} {purpose}", count)
        self._logs.update((point, log) for log, point in multiples)
        return multiples

    def _edges(self) -> Iterator[tuple[str, bytes, Multiple]]:
        """Each edge scalar, with its name and a point of its own."""
        scalars = edge_scalars(self.curve, self._random("edges"))
        points = self._multiples("edges", len(scalars))
        for (name, k), point in zip(scalars.items(), points, strict=True):
            yield name, self.curve.encode_scalar(k), point

    @abstractmethod
    def _solve(self, point: Multiple, answer: Multiple, rng: Random) -> tuple[bytes, ...]:
        """Inputs, and last their output, made from two known multiples with no point arithmetic."""

    def _quotient(self, top: int, bottom: int) -> bytes:
        return self.curve.encode_scalar(top * _inverse(bottom, self.curve.n) % self.curve.n)

    def _product(self, k: bytes, point: bytes) -> Point | None:
        scalar = int.from_bytes(k, "big")
        if point in self._logs:
            return _base_multiple(self.curve, scalar * self._logs[point])
        return self.curve.multiply(scalar, self.curve.decode_point(point))

    def _encode(self, point: Point | None) -> bytes:
        if point is None:
            raise ZeroDivisionError("the result is the point at infinity")
        return self.curve.encode_point(point)

    @cached_property
    def _generator(self) -> bytes:
        return self.curve.encode_point(self.curve.generator)

    @cached_property
    def _logs(self) -> dict[bytes, int]:
        return {self._generator: 1}

    @cached_property
    def _pool(self) -> Rows:
        points = [point for _, point in self._multiples("pool", POOL_POINTS)]
        return as_row(b"".join(points)).reshape(len(points), -1)


class Scalarmult(PointOperation):
    name = "scalarmult"
    arguments = ("k", "p")

    def answer(self, inputs: tuple[bytes, ...], count: int) -> bytes:
        return self._encode(self._product(*inputs))

    def edge_cases(self) -> Iterator[Case]:
        for name, k, point in self._edges():
            yield self._case(f"k = {name}", k, point.point)
        for name, k, _ in islice(self._edges(), 4):
            yield self._case(f"k = {name}, P = G", k, self._generator)

    def _solve(self, point: Multiple, answer: Multiple, rng: Random) -> tuple[bytes, ...]:
        return self._quotient(answer.log, point.log), point.point, answer.point


class ScalarmultBase(PointOperation):
    name = "scalarmult_base"
    arguments = ("k",)

    def answer(self, inputs: tuple[bytes, ...], count: int) -> bytes:
        return self._encode(self._product(inputs[0], self._generator))

    def edge_cases(self) -> Iterator[Case]:
        return (self._case(f"k = {name}", k) for name, k, _ in self._edges())

    def _solve(self, point: Multiple, answer: Multiple, rng: Random) -> tuple[bytes, ...]:
        return self.curve.encode_scalar(point.log), point.point


class DoubleScalarmult(PointOperation):
    name = "double_scalarmult"
    arguments = ("k", "l", "q")
    secrets = ("k", "l")

    def answer(self, inputs: tuple[bytes, ...], count: int) -> bytes:
        first, second = self._product(inputs[0], self._generator), self._product(*inputs[1:])
        return self._encode(self.curve.add(first, second))

    def edge_cases(self) -> Iterator[Case]:
        edges = list(self._edges())
        for name, k, point in edges:
            yield self._case(f"k = l = {name}", k, k, point.point)
        scalar = self.curve.encode_scalar(edges[-1][2].log)
        for name, k, point in edges[:4]:
            yield self._case(f"k = {name}", k, scalar, point.point)
            yield self._case(f"l = {name}", scalar, k, point.point)
        # The two halves are equal, so that their sum is a doubling.
        point = edges[0][2]
        yield self._case("k = l, Q = G", scalar, scalar, self._generator)
        other = self._quotient(int.from_bytes(scalar, "big"), point.log)
        yield self._case("kG = lQ", scalar, other, point.point)

    def _solve(self, point: Multiple, answer: Multiple, rng: Random) -> tuple[bytes, ...]:
        k = rng.randrange(1, self.curve.n)
        rest = self._quotient(answer.log - k, point.log)
        return self.curve.encode_scalar(k), rest, point.point, answer.point


class ScalarmultBatch(Scalarmult):
    name = "scalarmult_batch"
    count_argument = "count"
    bench_counts = (16,)
    timing_count = 16
    why_no_native_power = "it records one product at a time, which says nothing of a batch"

    def answer(self, inputs: tuple[bytes, ...], count: int) -> bytes:
        scalars, points = inputs
        k_size, p_size = self.curve.scalar_bytes, 2 * self.curve.field.size
        return b"".join(
            self._encode(
                self._product(scalars[i * k_size :][:k_size], points[i * p_size :][:p_size])
            )
            for i in range(count)
        )

    def edge_cases(self) -> Iterator[Case]:
        singles = list(super().edge_cases())
        yield from singles
        yield _batch("count = 0", [], edge=True)
        yield _batch("every edge scalar in one batch", singles, edge=True)
        yield _batch("one product 8 times", [next(super().random_cases())] * 8, edge=True)

    def random_cases(self) -> Iterator[Case]:
        singles = super().random_cases()
        for count in (16, 3, 1, 2, 4, 5, 7, 8, 9, 15, 17, 31, 32, 33, 64, 65):
            yield _batch(f"a random batch of {count}", list(islice(singles, count)), edge=False)

    def invalid_cases(self) -> Iterator[tuple[Case, Case]]:
        """Vector code may validate full groups, the remainder and each lane apart."""
        pairs = list(super().invalid_cases())
        yield from pairs
        rng, valid = self._random("invalid places"), [case for _, case in pairs]
        places = [(16, at) for at in range(16)]
        places += [(n, at) for n in (2, 3, 5, 9, 17, 33, 65) for at in (0, n // 2, n - 1)]
        for (invalid, after), (count, at) in zip(rng.sample(pairs, len(pairs)), cycle(places)):
            singles = rng.choices(valid, k=count)
            singles[at] = invalid
            name = f"{invalid.name}, as point {at} of {count}"
            yield _unanswered_batch(name, singles), after
        # A sum over the batch would cancel two equal errors.
        for invalid, after in {pair[0].name: pair for pair in pairs}.values():
            yield _unanswered_batch(f"{invalid.name}, 16 times", [invalid] * 16), after


def _unanswered_batch(name: str, singles: list[Case]) -> Case:
    return replace(_batch(name, singles, edge=True), expected=b"")


def _batch(name: str, singles: list[Case], *, edge: bool) -> Case:
    inputs = tuple(b"".join(case.inputs[index] for case in singles) for index in (0, 1))
    return Case(name, inputs, b"".join(case.expected for case in singles), len(singles), edge)
