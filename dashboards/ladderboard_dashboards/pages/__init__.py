"""One module for each page. A `..._view` can be rendered or exported, and a `..._page` is HTML."""

from collections.abc import Sequence
from http import HTTPStatus

from ladderboard.report import LatestResult, Report, RunSummary, TraceReport
from ladderboard_dashboards.filters import Filters
from ladderboard_dashboards.pages.leaderboard import leaderboard_view
from ladderboard_dashboards.pages.run import run_view, runs_view
from ladderboard_dashboards.pages.traces import traces_view
from ladderboard_dashboards.rendering import render


def leaderboard_page(
    results: Sequence[LatestResult],
    recent: Sequence[RunSummary],
    *,
    curve: str | None = None,
    operation: str | None = None,
) -> str:
    return leaderboard_view(results, recent, Filters.parse(curve, operation)).html()


def runs_page(runs: Sequence[RunSummary], next_cursor: str | None) -> str:
    return runs_view(runs, next_cursor).html()


def run_page(report: Report) -> str:
    return run_view(report).html()


def traces_page(report: TraceReport) -> str:
    return traces_view(report).html()


def error_page(status: int, message: str) -> str:
    phrase = next((known.phrase for known in HTTPStatus if known == status), "Error")
    return render("error.html", status=status, phrase=phrase, message=message)
