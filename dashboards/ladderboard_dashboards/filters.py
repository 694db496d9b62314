"""The leaderboard's filters. The address holds them, so that a view can be shared."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import NamedTuple

from ladderboard.curves import find_curve
from ladderboard.errors import BadInput
from ladderboard.report import LatestResult
from ladderboard_dashboards import formats, links


class Choice(NamedTuple):
    label: str
    link: str
    chosen: bool


@dataclass(frozen=True)
class Filters:
    curve: str | None
    operation: str | None

    @classmethod
    def parse(cls, curve: str | None, operation: str | None) -> "Filters":
        """Takes a curve by any of its names. An unknown one is kept, and admits nothing."""
        if curve:
            with suppress(BadInput):
                curve = find_curve(curve).id
        return cls(curve or None, operation or None)

    def admit(self, result: LatestResult) -> bool:
        return self.curve in (None, result.scheme) and self.operation in (None, result.operation)

    def choices(self, results: Sequence[LatestResult]) -> dict[str, list[Choice]]:
        """For each filter, a link to every value that has results."""
        curves = sorted({result.scheme for result in results}, key=formats.curve_name)
        operations = sorted({result.operation for result in results}, key=formats.operation_order)
        return {
            "Curve": self._choices("curve", curves, formats.curve_name),
            "Operation": self._choices("operation", operations, formats.operation_name),
        }

    def _choices(self, key: str, values: Iterable[str], name: Callable[[str], str]) -> list[Choice]:
        now = asdict(self)
        return [
            Choice(
                label=name(value) if value else "All",
                link=links.leaderboard(**now | {key: value}),
                chosen=value == now[key],
            )
            for value in (None, *values)
        ]
