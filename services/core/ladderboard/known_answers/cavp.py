"""Known answers in NIST's CAVP files: key pairs, the ECC CDH primitive and valid public keys."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ladderboard.curves import Curve, Point, all_curves
from ladderboard.errors import BadInput
from ladderboard.known_answers.record import (
    KnownAnswer,
    checked_element,
    checked_point,
    product_answers,
)


@dataclass
class Record:
    """A run of `key = value` lines under a curve's heading."""

    curve: Curve
    name: str
    values: dict[str, str] = field(default_factory=dict)

    def number(self, key: str) -> int:
        try:
            return int(self.values[key], 16)
        except (KeyError, ValueError) as error:
            raise BadInput(f"{self.name}: {key} is missing, or is not hex digits") from error

    def point(self, key: str) -> Point:
        return self.number(f"{key}x"), self.number(f"{key}y")


def read_cavp(text: str, file: str) -> Iterator[KnownAnswer]:
    for record in read_records(text, file):
        curve, name, values = record.curve, record.name, record.values
        if values.get("Result", "P")[:1] != "P":
            continue
        if "dIUT" in values or "QCAVSx" in values:
            d = record.number("dIUT")
            yield from product_answers(
                curve, name, d, None, checked_point(curve, name, record.point("QIUT"))
            )
            # NIST's shared secret is x of h * d * Q, with the cofactor h.
            shared = checked_element(curve, name, record.number("ZIUT"))
            yield from product_answers(
                curve, name, d * curve.cofactor % curve.n, record.point("QCAVS"), shared
            )
        elif "d" in values:
            public = checked_point(curve, name, record.point("Q"))
            yield from product_answers(curve, name, record.number("d"), None, public)
        elif "Qx" in values:  # a valid public key has order n, so that (n - 1)Q = -Q
            x, y = record.point("Q")
            negative = checked_point(curve, name, (x, x ^ y))
            yield from product_answers(curve, name, curve.n - 1, (x, y), negative)


def read_records(text: str, file: str) -> list[Record]:
    """The records on binary curves. Those on prime curves do not apply."""
    records: list[Record] = []
    curve, record = None, None
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        key, equals, value = map(str.strip, line.partition("="))
        if heading := re.match(r"\[\s*([PKB])-(\d+)\b", line):
            curve, record = all_curves().get("".join(heading.groups()).lower()), None
        elif curve and equals and not line.startswith(("#", "[")):
            if record is None or key in record.values or key == "COUNT":
                record = Record(curve, f"{file}, line {number}")
                records.append(record)
            record.values[key] = value
        elif curve and line and not line.startswith(("#", "[")):
            raise BadInput(f"{file}, line {number}: expected `key = value`")
        elif record and set(record.values) == {"N"}:
            record = None
    return records
