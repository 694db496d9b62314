"""The dashboards."""

import hashlib
from typing import Annotated

from fastapi import APIRouter, Header, HTTPException, Response

import ladderboard_dashboards as dashboards
from ladderboard.store.results import list_latest
from ladderboard.store.runs import list_runs
from ladderboard_api.dependencies import Cursor, Database, Line, VisibleRun, Visitor
from ladderboard_api.responses import html
from ladderboard_api.routes.runs import report_of
from ladderboard_api.routes.traces import VisibleAnalysis

router = APIRouter(include_in_schema=False)


@router.get("/")
def leaderboard(
    engine: Database, caller: Visitor, curve: Line | None = None, operation: Line | None = None
) -> Response:
    results = list_latest(engine, caller, cursor=None, limit=None, branch="main").items
    recent = list_runs(engine, caller, cursor=None, limit=5).items
    return html(dashboards.leaderboard_page(results, recent, curve=curve, operation=operation))


@router.get("/runs")
def runs(engine: Database, caller: Visitor, cursor: Cursor = None) -> Response:
    page = list_runs(engine, caller, cursor, limit=50)
    return html(dashboards.runs_page(page.items, page.next))


@router.get("/runs/{id}")
def run(run_id: VisibleRun, engine: Database, caller: Visitor) -> Response:
    return html(dashboards.run_page(report_of(engine, run_id, caller)))


@router.get("/traces/{id}")
def traces(report: VisibleAnalysis) -> Response:
    return html(dashboards.traces_page(report))


@router.get("/static/{name}")
def static(name: str, if_none_match: Annotated[str, Header()] = "") -> Response:
    found = dashboards.asset(name)
    if found is None:
        raise HTTPException(404, "there is no such file")
    content, media_type = found
    headers = {"ETag": f'"{hashlib.sha256(content).hexdigest()}"', "Cache-Control": "no-cache"}
    if headers["ETag"] in if_none_match:
        return Response(status_code=304, headers=headers)
    return Response(content, media_type=media_type, headers=headers)
