"""Files of known answers: those that ship with each curve, and the user's own."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache

from ladderboard.curves import DATA, Curve
from ladderboard.errors import BadInput
from ladderboard.known_answers.cavp import read_cavp
from ladderboard.known_answers.json_file import read_json
from ladderboard.known_answers.record import KnownAnswer
from ladderboard.operations import OPERATIONS, Case
from ladderboard.submission.variants import Variant
from ladderboard.text import decode

__all__ = ["MAX_FILE_BYTES", "KnownAnswer", "read_known_answers", "shipped_cases", "supplied_cases"]

MAX_FILE_BYTES = 4 << 20
MAX_CASES = 2000


@lru_cache(maxsize=16)
def read_known_answers(data: bytes, file: str) -> list[KnownAnswer]:
    if len(data) > MAX_FILE_BYTES:
        raise BadInput(f"{file}: larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    text = decode(data, file)
    read = read_json if text.lstrip().startswith("{") else read_cavp
    answers = list(read(text, file))
    if not answers:
        raise BadInput(
            f"{file}: found no known answer on a binary curve; "
            "expected JSON with a curve and its cases, or a NIST CAVP file"
        )
    return answers


@cache
def shipped_cases(curve: Curve, operation: str) -> list[Case]:
    text = (DATA / "vectors" / f"{curve.id}.json").read_text()
    return _cases_for(read_json(text, "known answer"), curve, operation)


def supplied_cases(variant: Variant, extra: Iterable[KnownAnswer] = ()) -> Iterator[Case]:
    """The cases for a variant in its `vectors` and in `extra`, each confirmed by the reference."""
    files = variant.files() if variant.vectors else {}
    if sum(len(files.get(path, b"")) for path in variant.vectors) > MAX_FILE_BYTES:
        raise BadInput(f"vectors: together larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    answers = [
        each for path in variant.vectors for each in read_known_answers(files.get(path, b""), path)
    ]
    cases = _cases_for([*answers, *extra], variant.curve, variant.settings.operation)
    if len(cases) > MAX_CASES:
        raise BadInput(f"vectors: more than the limit of {MAX_CASES} known answers for one variant")
    for case in cases:
        yield _confirmed(variant.curve, variant.settings.operation, case)


def _cases_for(answers: Iterable[KnownAnswer], curve: Curve, operation: str) -> list[Case]:
    return [each.case for each in answers if (each.curve, each.operation) == (curve, operation)]


@lru_cache(maxsize=4 * MAX_CASES)
def _confirmed(curve: Curve, operation_name: str, case: Case) -> Case:
    operation = OPERATIONS[operation_name](curve, seed=0)
    for argument, value in zip(operation.arguments, case.inputs, strict=True):
        if argument in ("p", "q") and not _has_order_n(curve, value):
            raise BadInput(f"{case.name}: the point is not on {curve.id}, or is not of order n")
    try:
        answer = operation.answer(case.inputs, case.count)
    except ZeroDivisionError as error:
        raise BadInput(f"{case.name}: {error}") from error
    if not answer.startswith(case.expected):
        raise BadInput(
            f"{case.name}: the reference arithmetic contradicts this case: "
            f"it gives {answer.hex()}, and the file {case.expected.hex()}"
        )
    return replace(case, expected=answer)


@lru_cache(maxsize=MAX_CASES)
def _has_order_n(curve: Curve, point: bytes) -> bool:
    return curve.in_subgroup(curve.decode_point(point))
