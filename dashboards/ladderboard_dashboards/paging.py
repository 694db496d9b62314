"""Long lists come a page at a time, so that no page grows with the database."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ladderboard.errors import BadInput

Item = TypeVar("Item")


@dataclass(frozen=True)
class Pager:
    number: int
    size: int
    items: int
    address: Callable[[str | None], str]

    def __post_init__(self) -> None:
        if not 1 <= self.number <= self.pages:
            raise BadInput(f"page: give a number from 1 to {self.pages}")

    @property
    def pages(self) -> int:
        return max(1, -(-self.items // self.size))

    def link(self, number: int) -> str:
        return self.address(str(number) if number > 1 else None)

    def cut(self, items: Sequence[Item]) -> list[Item]:
        return list(items[(self.number - 1) * self.size : self.number * self.size])
