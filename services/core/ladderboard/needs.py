"""What a job needs of a worker, and what a worker offers, as tags that the database can match."""

from collections.abc import Iterable

from pydantic import Field

from ladderboard.cpu_features import FEATURES, find_feature
from ladderboard.report import Document, Testbed
from ladderboard.submission.settings import Settings

RTL_TOOLS = "verilator"
"""Stands for all that a simulation needs."""

Needs = dict[str, list[str]]
"""For each architecture that a job can run on, the tools and processor features that it needs."""


class Machine(Document):
    """What a worker announces."""

    id: str
    version: str
    testbed: Testbed
    architecture: str
    features: list[str] = Field(
        description="Those that a manifest can ask for, as in /proc/cpuinfo"
    )
    cores: int
    tools: list[str]
    isolation: list[str]

    @property
    def offers(self) -> list[str]:
        return self.tools + self.features

    def can_run(self, needs: Needs) -> bool:
        return self.architecture in needs and set(needs[self.architecture]) <= set(self.offers)


def needs_of(settings: Settings) -> Needs:
    if settings.is_rtl:
        return {architecture: [RTL_TOOLS] for architecture in FEATURES}
    needs, cpu = {}, settings.cpu
    for architecture in FEATURES:
        names = (
            [] if isinstance(cpu, str) else cpu.get(architecture) if isinstance(cpu, dict) else cpu
        )
        features = [find_feature(architecture, name) for name in names or []]
        if names is not None and all(features):
            needs[architecture] = sorted(
                {settings.compiler, *(each.kernel_name for each in features if each)}
            )
    return needs


def lacking(needs: Needs, machines: Iterable[Machine]) -> str | None:
    """The worker that a job is waiting for, in words, unless one of these can run it."""
    if any(machine.can_run(needs) for machine in machines):
        return None
    if not needs:
        return "a worker with processor features that no one architecture has"
    kinds = (f"{architecture} with {', '.join(tags)}" for architecture, tags in needs.items())
    return f"a worker on {' or '.join(kinds)}"
