"""The result of `flow`."""

from typing import Literal

from pydantic import Field

from ladderboard.report.base import Document, Leakage, Result

Engine = Literal["taint", "trace"]
FlowKind = Literal["branch", "address", "division"]


class Frame(Document):
    """Code from outside the submission has no file or line."""

    function: str | None = None
    file: str | None = Field(None, description="Its path under the manifest's root")
    line: int | None = None


class Place(Frame):
    """The innermost frame that is the submission's own."""

    source: str | None = Field(None, description="The text of the line")
    stack: list[Frame] = Field([], description="The innermost first")


class FlowFinding(Place):
    kind: FlowKind
    engines: list[Engine]


class EngineRun(Document):
    binary_sha256: str | None = None
    timed_binary: bool = Field(description="Whether it ran the machine code that is timed")
    secrets: int = 0
    instructions: int | None = Field(None, description="Of one whole call, by the trace")
    message: str | None = Field(None, description="Why it has no answer, or what it left out")


class FlowResult(Result):
    verdict: Leakage
    engines: list[Engine] = Field(description="Those that reached an answer")
    findings: list[FlowFinding]
    declassified: list[Place]
    taint: EngineRun
    trace: EngineRun
