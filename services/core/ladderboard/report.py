"""The report: the one document that the command line, the API and the dashboards share."""

from datetime import datetime
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

from ladderboard import __version__

CheckName = Literal["verify", "bench", "size", "timing", "flow", "power"]
Claim = Literal["constant-time", "regular", "hides-key", "blinded"]
ClaimOutcome = Literal["upheld", "refuted", "untested"]
Correctness = Literal["correct", "unchecked", "wrong", "crashed", "timed-out", "build-failed"]
Leakage = Literal["leak", "no-leak-found", "inconclusive"]
Evidence = Literal[CheckName, "waveform"]
"""The files that are kept beside a result: a check's raw samples, or a failing case's waveform."""
Profile = Literal["quick", "standard", "thorough"]
RunStatus = Literal["queued", "running", "passed", "failed", "error", "cancelled"]

CHECKS: tuple[CheckName, ...] = get_args(CheckName)
TIMED_CHECKS: frozenset[CheckName] = frozenset({"bench", "timing"})
UNFINISHED: tuple[RunStatus, ...] = ("queued", "running")


class Document(BaseModel):
    model_config = ConfigDict(frozen=True, populate_by_name=True, allow_inf_nan=False)

    def to_json(self) -> dict[str, Any]:
        """The form that is printed, served and stored. What is unknown is left out."""
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)


class NoResult(Document):
    """A check that has not run, or could not."""

    status: Literal["queued", "running", "skipped", "error"]
    reason: str | None = None


class Result(Document):
    status: Literal["done"] = "done"
    busy_threads: int | None = Field(None, description="Found by this check, if past `threads`")


class FailedCase(Document):
    case: str
    verdict: Correctness
    message: str


class VerifyResult(Result):
    verdict: Correctness
    cases: int = Field(description="Cases that were run")
    message: str | None = Field(None, description="The failing input, or the compiler's words")
    failed_edge_cases: list[FailedCase] = Field([], description="Only with edge_cases = false")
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
    flow: NoResult | None = None
    power: NoResult | None = None

    def requested(self) -> dict[CheckName, Result | NoResult]:
        return {name: result for name in CHECKS if (result := getattr(self, name))}


class Published(Document):
    value: int | float
    unit: str
    platform: str
    source: str
    curve: str | None = None
    note: str | None = None


class Testbed(Document):
    """What a figure was measured on. Figures from different testbeds do not compare."""

    __test__ = False

    id: str
    cpu: str
    counter: Literal["pmu", "calibrated", "simulated"]


class Build(Document):
    compiler: str
    flags: list[str]
    source_sha256: str
    binary_sha256: str | None = None
    isolation: list[str] = Field(description="What confined the compiler and the program")


class Progress(Document):
    """How far a variant is: for each check, its verdict if it has one, or else its status."""

    implementation: str
    name: str
    curve: str
    operation: str
    checks: dict[CheckName, str]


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
    curve: str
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
    started_at: datetime | None = None
    finished_at: datetime | None = None
    id: str | None = None
    owner: str | None = None
    private: bool | None = None
    branch: str | None = None
    revision: str | None = None
    purpose: str | None = None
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
