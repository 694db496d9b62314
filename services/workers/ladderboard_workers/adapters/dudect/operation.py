"""do_one_computation, with the inputs and the classes that prepare_inputs makes."""

from collections.abc import Sequence
from contextlib import closing
from itertools import chain, zip_longest

import numpy as np
from numpy.typing import NDArray

from ladderboard.operations import CallingConvention, Rows
from ladderboard.submission.kinds.dudect import COMPUTATION, DUDECT
from ladderboard.submission.manifest_schema import MAX_BUFFER_BYTES
from ladderboard_workers.adapters.flow_plan import (
    FlowCall,
    FlowPlan,
    Prepare,
    flow_rng,
    single_calls,
)
from ladderboard_workers.adapters.operation import AdaptedOperation, SelfTestResult
from ladderboard_workers.adapters.runner import Start
from ladderboard_workers.errors import SubmissionFailure, Unavailable

_CASES = 1024
_MIN_CASES = 64
_FLOW_CALLS = 256
_TELLING_DEVIATIONS = 6
_MIN_OF_A_CLASS = 4
_MIN_CHANGES = 16
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_MIN_ADDRESS, _MAX_ADDRESS = 1 << 40, 1 << 48
_MAX_REGIONS = 4
_POINTERS = "its chunks hold pointers, and what those point to may be secret; put it in the chunk"


class Dudect(AdaptedOperation):
    name = DUDECT
    arguments = ("data", "class")
    secrets = ("data",)
    prepares = chooses_groups = True
    why_no_native_power = "a dudect harness has no key and public input to vary apart"
    random_name = "class-1"

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._chunk_bytes = 0

    @property
    def symbol(self) -> str:
        return COMPUTATION

    @property
    def convention(self) -> CallingConvention:
        return CallingConvention(
            f"(*out = {COMPUTATION}((uint8_t *)in[0]), 0)",
            aligned=True,
            writes_inputs=True,
            macros=("LB_DUDECT",),
            setup="main, before dudect_main,",
        )

    def discover(self, start: Start) -> SelfTestResult:
        with closing(start()) as program:
            self._chunk_bytes, most = program.greeting.chunk_bytes, program.greeting.max_calls
            if self._chunk_bytes > MAX_BUFFER_BYTES or not most:
                limits = f"chunk_size at most {MAX_BUFFER_BYTES:,}, and number_measurements above 0"
                raise SubmissionFailure("crashed", f"dudect_init needs {limits}")
            self.max_calls = most
            self.secret_mask = bytes(self._chunk_bytes)  # a request must have room for one
            self.fit_requests(program)
            data, classes = self.try_random_calls(program, min(_CASES, 4 * self.max_calls))
            ones = classes[:, 0] > 0
            while min(ones.sum(), (~ones).sum()) < _MIN_OF_A_CLASS and len(data) < _MIN_CASES:
                more = program.prepare(self.random_inputs(self.rng, min(16, self.max_calls)))
                data, ones = np.vstack([data, more[0]]), np.append(ones, more[1][:, 0] > 0)
        if ones.all() or not ones.any():
            self.inconclusive_reason = f"prepare_inputs gave only one class in {len(ones)} inputs"
        return SelfTestResult("unchecked", len(classes), "a dudect harness has no answers to judge")

    def output_size(self, count: int) -> int:
        return 1

    def random_inputs(self, rng: np.random.Generator, calls: int) -> list[Rows]:
        return [np.zeros((calls, self._chunk_bytes), np.uint8), np.zeros((calls, 1), np.uint8)]

    def fixed_secrets(self) -> dict[str, bytes]:
        return {} if self.inconclusive_reason else {"class-0": b""}

    def fix_secret(self, inputs: list[Rows], calls: NDArray[np.bool_], secret: bytes) -> None:
        """Does nothing, since the harness chooses the classes itself."""

    def groups(self, asked: Rows, inputs: Sequence[Rows]) -> Rows:
        return np.asarray(inputs[1][:, 0] == 0, np.uint8)

    def flow_plan(self, prepare: Prepare, start: Start) -> FlowPlan:
        """The harness's chunks, the classes in turn. The bytes that they differ in are secret."""
        size = min(_CASES, self.max_calls)
        total = min(_CASES, max(4 * size, _MIN_CASES))
        batches = [prepare(self.random_inputs(flow_rng(), size)) for _ in range(-(-total // size))]
        data, classes = (np.vstack(rows) for rows in zip(*batches, strict=True))
        ones = classes[:, 0] > 0
        pointers = pointer_bytes(data)
        mask = class_dependent_bytes(data[~ones], data[ones]) & ~pointers
        gaps = [_POINTERS] if pointers.any() else []
        if not (mask.any() or gaps):
            raise Unavailable(
                "no byte of its input is fixed in one class, or secret, so none is followed"
            )
        # The newest come first, since a chunk may point to what the next batch overwrites.
        by_class = (list(single_calls([data[of], classes[of]]))[::-1] for of in (ones, ~ones))
        calls = list(filter(None, chain(*zip_longest(*by_class))))[:_FLOW_CALLS]
        alike = (data != data[0]).any(axis=0) & ~mask & ~pointers
        return FlowPlan(
            {"data": mask.tobytes()},
            map(FlowCall, calls),
            gaps=gaps,
            maybe_secret={"data": alike.tobytes()} if alike.any() else None,
        )


def pointer_bytes(chunks: Rows) -> NDArray[np.bool_]:
    """The bytes of aligned words that vary, and always look like addresses in a few regions."""
    whole = chunks.shape[1] // 8 * 8
    words = np.ascontiguousarray(chunks[:, :whole]).view("<u8")
    pointers = ((words >= _MIN_ADDRESS) & (words < _MAX_ADDRESS)).all(axis=0)
    pointers &= (words != words[0]).any(axis=0)
    for column in np.flatnonzero(pointers):
        pointers[column] = len(np.unique(words[:, column] >> np.uint64(32))) <= _MAX_REGIONS
    return np.pad(np.repeat(pointers, 8), (0, chunks.shape[1] - whole))


def class_dependent_bytes(zeros: Rows, ones: Rows) -> NDArray[np.bool_]:
    """The bytes that tell the classes apart: fixed in just one, or unlike in a bit's mean."""
    if min(len(zeros), len(ones)) < _MIN_OF_A_CLASS:
        return np.zeros(zeros.shape[1], bool)
    fixed = [(rows == rows[0]).all(axis=0) for rows in (zeros, ones)]
    telling = (fixed[0] != fixed[1]) | (fixed[0] & (zeros[0] != ones[0]))
    deviation = 0.5 * (1 / len(zeros) + 1 / len(ones)) ** 0.5
    for bit in range(8):
        gap = (zeros >> bit & 1).mean(axis=0) - (ones >> bit & 1).mean(axis=0)
        telling |= np.abs(gap) > _TELLING_DEVIATIONS * deviation
    return np.asarray(telling | _copied_in_one(zeros, ones))


def _copied_in_one(zeros: Rows, ones: Rows) -> NDArray[np.bool_]:
    """Bytes that repeat others in just one class, such as the two sides of a comparison."""
    prints = [_fingerprints(rows) for rows in (zeros, ones)]
    in_both = _copies(prints[0] * _MIXER + prints[1])
    copied = np.zeros(zeros.shape[1], bool)
    for rows, hashes in zip((zeros, ones), prints, strict=True):
        # Bytes that seldom change may agree by chance.
        copied |= (_copies(hashes) > in_both) & ((rows[1:] != rows[:-1]).sum(0) >= _MIN_CHANGES)
    return copied


def _fingerprints(rows: Rows) -> NDArray[np.uint64]:
    """A hash of each column."""
    prints = np.zeros(rows.shape[1], np.uint64)
    for row in rows:
        prints = (prints ^ prints >> np.uint64(29) ^ row) * _MIXER
    return prints


def _copies(values: NDArray[np.uint64]) -> NDArray[np.intp]:
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[places]
