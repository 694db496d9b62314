"""The report: the one document that the command line, the API and the dashboards share."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from ladderboard import __version__
from ladderboard.report.base import CHECKS as CHECKS
from ladderboard.report.base import TIMED_CHECKS as TIMED_CHECKS
from ladderboard.report.base import UNFINISHED as UNFINISHED
from ladderboard.report.base import Build as Build
from ladderboard.report.base import CheckName as CheckName
from ladderboard.report.base import Claim as Claim
from ladderboard.report.base import ClaimOutcome as ClaimOutcome
from ladderboard.report.base import Correctness as Correctness
from ladderboard.report.base import Curve as Curve
from ladderboard.report.base import Document as Document
from ladderboard.report.base import Evidence as Evidence
from ladderboard.report.base import Identity as Identity
from ladderboard.report.base import Leakage as Leakage
from ladderboard.report.base import NoResult as NoResult
from ladderboard.report.base import Profile as Profile
from ladderboard.report.base import Result as Result
from ladderboard.report.base import RunStatus as RunStatus
from ladderboard.report.base import Testbed as Testbed
from ladderboard.report.flow import Engine as Engine
from ladderboard.report.flow import EngineRun as EngineRun
from ladderboard.report.flow import FlowFinding as FlowFinding
from ladderboard.report.flow import FlowKind as FlowKind
from ladderboard.report.flow import FlowResult as FlowResult
from ladderboard.report.flow import Frame as Frame
from ladderboard.report.flow import Place as Place
from ladderboard.report.power import KeyTest as KeyTest
from ladderboard.report.power import Origin as Origin
from ladderboard.report.power import PowerResult as PowerResult
from ladderboard.report.power import PowerSource as PowerSource
from ladderboard.report.power import PowerTest as PowerTest
from ladderboard.report.power import PowerTests as PowerTests
from ladderboard.report.power import PowerUnit as PowerUnit
from ladderboard.report.power import SampleTest as SampleTest
from ladderboard.report.power import SequenceTest as SequenceTest
from ladderboard.report.traces import Attempt as Attempt
from ladderboard.report.traces import Groups as Groups
from ladderboard.report.traces import OrderTest as OrderTest
from ladderboard.report.traces import Recovery as Recovery
from ladderboard.report.traces import TraceReport as TraceReport


class FailedCase(Document):
    case: str
    verdict: Correctness
    message: str


class VerifyResult(Result):
    verdict: Correctness
    cases: int = Field(description="Cases that were run")
    message: str | None = Field(
        None, description="The failing input, the compiler's words, or what a pass rests on"
    )
    failed_edge_cases: list[FailedCase] = Field([], description="Only with edge_cases = false")
    during: CheckName | None = Field(None, description="The later check in which it went wrong")
    waveform: bool | None = Field(None, description="RTL: the first failing case was recorded")

    @property
    def passed(self) -> bool:
        return self.verdict in ("correct", "unchecked")


class BenchResult(Result):
    cycles: float = Field(description="Core cycles for each call, product or field operation")
    ci95: tuple[float, float]
    counter: Literal["pmu", "calibrated", "simulated"]
    noisy: bool = Field(description="Too few samples were taken on a quiet core")
    samples: int
    quiet_samples: int
    processes: int
    hand_over_cycles: float | None = Field(
        None, description="With threads: to pass a word to the farthest of its cores, and back"
    )
    min: int | None = Field(None, description="RTL: the least count of any right answer")
    max: int | None = None
    phases: dict[str, float] | None = Field(None, description="RTL: each phase's median")
    paper_cycles: float | None = Field(None, description="RTL: the sum over paper_phases")


class SizeResult(Result):
    code_bytes: int = Field(description="Code, constants and initialised data that a call needs")
    stack_bytes: int
    static_bytes: int = Field(description="Memory that starts as zeros, such as tables of lb_init")
    excludes: list[str] = Field([], description="Libraries whose code is not in code_bytes")


class ModuleArea(Document):
    """One instance by itself, without the instances in it."""

    instance: str
    module: str
    in_core: bool
    gate_equivalents: float
    flip_flops: int
    memory_bits: int


class AreaResult(Result):
    """The `size` of RTL."""

    gate_equivalents: float = Field(description="Of the core, without RAM; a NAND2 is 1")
    flip_flops: int = Field(description="Of the core, with its latches")
    memory_bits: int = Field(description="RAM in the whole design")
    luts: int | None = Field(None, description="Of the core on a Virtex-4, in the thorough profile")
    modules: list[ModuleArea] = []
    message: str | None = Field(None, description="Why `luts` or `modules` is missing")


class Witness(Document):
    """One of two operations that differ only in their secret."""

    case: str
    cycles: int
    inputs: dict[str, str] = Field(description="Each input port's value, in hexadecimal")


class TimingClass(Document):
    """One fixed secret, against random secrets."""

    name: str
    verdict: Leakage
    difference_cycles: float = Field(description="Its time less that of random secrets")
    max_t: float
    test: str = Field(description="The test that gave max_t")
    measurements: int = Field(description="Calls with this secret")
    t_curve: list[tuple[int, float]] = Field(description="All measurements so far, and max_t then")


class Histogram(Document):
    edges: list[float] = Field(description="Cycles; one more than there are bins")
    counts: dict[str, list[int]] = Field(description='For "random" and for each fixed secret')


class TimingResult(Result):
    verdict: Leakage
    max_t: float | None = Field(None, description="Absent for RTL, whose counts are exact")
    measurements: int
    detectable_cycles: float | None = Field(
        None, description="The smallest difference that would have been found, if any would"
    )
    message: str | None = Field(None, description="Why the verdict is inconclusive")
    classes: list[TimingClass] = []
    histogram: Histogram | None = None
    witnesses: list[Witness] | None = Field(None, description="RTL: the two that show a leak")


_BY_STATUS = Field(discriminator="status")


class Checks(Document):
    """A check that was not asked for is absent."""

    verify: Annotated[VerifyResult | NoResult, _BY_STATUS] | None = None
    bench: Annotated[BenchResult | NoResult, _BY_STATUS] | None = None
    size: SizeResult | AreaResult | NoResult | None = None
    timing: Annotated[TimingResult | NoResult, _BY_STATUS] | None = None
    flow: Annotated[FlowResult | NoResult, _BY_STATUS] | None = None
    power: Annotated[PowerResult | NoResult, _BY_STATUS] | None = None

    def requested(self) -> dict[CheckName, Result | NoResult]:
        return {name: result for name in CHECKS if (result := getattr(self, name))}


class Published(Document):
    value: int | float
    unit: str
    platform: str
    source: str
    curve: str | None = None
    note: str | None = None


class Progress(Document):
    """How far a variant is: for each check, its verdict if it has one, or else its status."""

    implementation: str
    name: str
    curve: str | None = None
    primitive: str | None = None
    operation: str
    checks: dict[CheckName, str]

    @property
    def identity(self) -> Identity:
        return Identity(self.implementation, self.name, self.curve, self.primitive, self.operation)


class Speedup(Document):
    """A one-core variant's cycles over a threaded variant's, in one run and on one testbed."""

    over: str = Field(description="The name of the one-core variant")
    ratio: float
    ci95: tuple[float, float]
    noisy: bool


class VariantReport(Document):
    implementation: str
    name: str
    description: str = ""
    kind: str
    curve: str | None = None
    primitive: str | None = Field(None, description="In place of `curve`, for other schemes")
    security_bits: int | None = Field(None, description="Of a primitive, as its author gives it")
    operation: str
    threads: int = 1
    speedup_over: str | None = Field(None, description="The manifest's key")
    speedup: Speedup | None = None
    busy_threads: int | None = Field(None, description="Only where it is more than `threads`")
    coordinates: Literal["xy", "x"] = "xy"
    published: list[Published] = []
    claims: dict[Claim, ClaimOutcome | None] = {}
    known_refuted: list[Claim] = []
    testbed: Testbed | None = None
    build: Build | None = None
    checks: Checks = Checks()

    @property
    def title(self) -> str:
        return f"{self.implementation}/{self.name}"

    @property
    def identity(self) -> Identity:
        return Identity(self.implementation, self.name, self.curve, self.primitive, self.operation)

    @property
    def scheme(self) -> str:
        return self.identity.scheme

    def progress(self) -> Progress:
        checks = self.checks.requested().items()
        states = {name: getattr(result, "verdict", result.status) for name, result in checks}
        return Progress.model_validate(dict(self) | {"checks": states})


class RunSummary(Document):
    """A run without its variants. The fields from `id` on are those of a stored run."""

    schema_version: Literal[1] = Field(1, alias="schema")
    status: RunStatus
    version: str = __version__
    seed: int
    profile: Profile
    budget_seconds: float
    rtl_budget_seconds: float | None = None
    board: bool | None = Field(None, description="Whether `power` was asked of a ChipWhisperer")
    started_at: datetime | None = None
    finished_at: datetime | None = None
    id: str | None = None
    owner: str | None = None
    private: bool | None = None
    branch: str | None = None
    revision: str | None = None
    purpose: str | None = None
    schedule_id: str | None = None
    reason: str | None = Field(None, description="What went wrong in fetching a scheduled run")
    submitted_at: datetime | None = None


class Report(RunSummary):
    variants: list[VariantReport]


class LatestResult(VariantReport):
    """A variant's newest result on one testbed, with the run that it came from."""

    run_id: str
    position: int = Field(description="Its index in the run's variants")
    owner: str
    private: bool = False
    branch: str
    revision: str | None = None
    profile: Profile
    finished_at: datetime
