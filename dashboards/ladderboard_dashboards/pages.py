"""One function for each page."""

from collections.abc import Sequence
from http import HTTPStatus

from ladderboard.report import CHECKS, UNFINISHED, LatestResult, Report, RunSummary, TraceReport
from ladderboard_dashboards.filters import Filters
from ladderboard_dashboards.rankings import rank
from ladderboard_dashboards.rendering import render

RECENT_RUNS = 8
MOST_UNFOLDED_VARIANTS = 12
REFRESH_SECONDS = 2
VARIANTS_FOR_EACH_EXTRA_SECOND = 50  # a long page costs more to make, so it is fetched less often


def leaderboard_page(
    results: Sequence[LatestResult],
    recent: Sequence[RunSummary],
    *,
    curve: str | None = None,
    operation: str | None = None,
) -> str:
    """The rankings of those `results` that match the filters, and the first of the `recent`."""
    filters = Filters.parse(curve, operation)
    return render(
        "leaderboard.html",
        rankings=rank(filter(filters.admit, results)),
        filters=filters,
        choices=filters.choices(results),
        any_results=bool(results),
        recent=recent[:RECENT_RUNS],
    )


def runs_page(runs: Sequence[RunSummary], next_cursor: str | None) -> str:
    return render("runs.html", runs=runs, next_cursor=next_cursor)


def run_page(report: Report) -> str:
    asked = [variant.checks.requested() for variant in report.variants]
    statuses = [result.status for checks in asked for result in checks.values()]
    refresh = REFRESH_SECONDS + len(asked) // VARIANTS_FOR_EACH_EXTRA_SECOND
    return render(
        "run.html",
        run=report,
        checks=[name for name in CHECKS if any(name in checks for checks in asked)],
        checks_ended=sum(status not in UNFINISHED for status in statuses),
        checks_in_all=len(statuses),
        several_testbeds=len({each.testbed.id for each in report.variants if each.testbed}) > 1,
        unfolded=len(asked) <= MOST_UNFOLDED_VARIANTS,
        refresh_seconds=refresh if report.status in UNFINISHED else None,
    )


def traces_page(report: TraceReport) -> str:
    return render("traces.html", report=report)


def error_page(status: int, message: str) -> str:
    phrase = next((known.phrase for known in HTTPStatus if known == status), "Error")
    return render("error.html", status=status, phrase=phrase, message=message)
