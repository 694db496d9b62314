"""Known answers in the JSON form of curves/data/vectors."""

import json
from collections.abc import Iterator

from ladderboard.curves import Curve, Point, find_curve
from ladderboard.errors import BadInput, did_you_mean
from ladderboard.known_answers.custom import read_custom_json
from ladderboard.known_answers.record import (
    KnownAnswer,
    checked_element,
    checked_point,
    checked_scalar,
    product_answers,
)
from ladderboard.operations import Case

SECTIONS = ("scalarmult", "scalarmult_base", "double_scalarmult", "field")


def read_json(text: str, file: str) -> Iterator[KnownAnswer]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{file}: this is not valid JSON: {error}") from error
    if not isinstance(document, dict) or document.get("curve") is None:
        if isinstance(document, dict) and document.keys() & SECTIONS:
            raise BadInput(f'{file}: expected an object with a "curve"')
        yield from read_custom_json(document, file)
        return
    if not isinstance(document["curve"], str):
        raise BadInput(f'{file}: "curve" must be a string')
    try:
        curve = find_curve(document["curve"])
    except BadInput as error:
        raise BadInput(f"{file}: {error}") from error
    for section, records in document.items():
        if section not in SECTIONS and isinstance(records, list):
            raise BadInput(f'{file}: unknown key "{section}"; {did_you_mean(section, SECTIONS)}')
        if section in SECTIONS and not isinstance(records, list):
            raise BadInput(f'{file}: "{section}" must be a list')
        for index, record in enumerate(records if section in SECTIONS else []):
            yield from _answers(section, _Record(curve, f"{file}, {section}[{index}]", record))


class _Record:
    def __init__(self, curve: Curve, name: str, values: object) -> None:
        self.curve, self.name = curve, name
        self.values = values if isinstance(values, dict) else {}

    def number(self, key: str) -> int:
        try:
            return int(self.values[key], 16)
        except (KeyError, TypeError, ValueError) as error:
            raise BadInput(f'{self.name}: "{key}" must be a string of hex digits') from error

    def point(self, key: str) -> Point:
        return divmod(self.number(key), 1 << 8 * self.curve.field.size)

    def encoded_point(self, key: str) -> bytes:
        return checked_point(self.curve, self.name, self.point(key))


def _answers(section: str, record: _Record) -> Iterator[KnownAnswer]:
    curve, name = record.curve, record.name
    if section == "field":
        inputs = tuple(checked_element(curve, name, record.number(key)) for key in "ab")
        results = [key for key in ("mul", "sqr", "inv") if key in record.values]
        for key in results or ["mul"]:
            # The file has a^2 and 1/a, to which a step of these operations adds b.
            value = record.number(key) ^ (0 if key == "mul" else record.number("b"))
            case = Case(name, inputs, checked_element(curve, name, value))
            yield KnownAnswer(curve, f"field_{key}", case)
    elif section == "double_scalarmult":
        scalars = (checked_scalar(curve, name, record.number(key)) for key in "kl")
        case = Case(name, (*scalars, record.encoded_point("q")), record.encoded_point("out"))
        yield KnownAnswer(curve, section, case)
    else:
        point = record.point("p") if section == "scalarmult" else None
        yield from product_answers(
            curve, name, record.number("k"), point, record.encoded_point("out")
        )
