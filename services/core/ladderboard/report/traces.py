"""The analysis of a recorded capture."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from ladderboard.report.base import Curve, Document, Leakage


class Groups(Document):
    by: Literal["groups", "key", "plaintext", "file", "bit"]
    sizes: tuple[int, int]
    fixed: str | None = Field(None, description="What group 0 shares, in hexadecimal")


class OrderTest(Document):
    verdict: Leakage
    max_t: float = Field(description="The largest |t| of Welch's test")
    at: int = Field(description="Its sample")
    threshold: float
    leaking_samples: int
    t: Curve


class Attempt(Document):
    traces: int
    wrong_bits: int


class Recovery(Document):
    first_bit: int = Field(description="Counted from the most significant, which is 0")
    last_bit: int
    guess: str = Field(description="Those bits, as all the traces give them")
    bits_recovered: int = Field(description="Right guesses less wrong ones")
    traces_needed: int | None = Field(None, description="From this many on, no bit is wrong")
    attempts: list[Attempt]


class TraceReport(Document):
    """The fields from `id` on are those of a stored analysis."""

    schema_version: Literal[1] = Field(1, alias="schema")
    files: list[str]
    traces: int
    samples: int
    verdict: Leakage
    max_t: float
    at: int
    message: str | None = None
    groups: Groups
    first_order: OrderTest
    second_order: OrderTest | None = None
    recovery: Recovery | None = None
    mean: Curve
    id: str | None = None
    owner: str | None = None
    private: bool | None = None
    submitted_at: datetime | None = None
