"""The latest result of each variant and testbed."""

from typing import Any

from sqlalchemy import Engine, Row, select

from ladderboard.report import LatestResult
from ladderboard.store.pages import Page, newest_first
from ladderboard.store.tables import latest_results
from ladderboard.store.tokens import Caller, visible_to


def list_latest(
    engine: Engine,
    caller: Caller | None,
    cursor: int | None,
    limit: int | None,
    **filters: str | None,
) -> Page[LatestResult]:
    view = latest_results
    wanted = (view.c[name] == value for name, value in filters.items() if value is not None)
    query = select(view).where(visible_to(caller, view), *wanted)
    return newest_first(engine, query, view.c.id, cursor, limit, _result)


def _result(row: Row[Any]) -> LatestResult:
    of_run = row._asdict() | {"run_id": str(row.run_id), "testbed": None}
    return LatestResult.model_validate(of_run | row.document)
