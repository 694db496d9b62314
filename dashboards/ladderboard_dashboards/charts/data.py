"""The rows and parameters that fill in each kind of chart."""

import math
from dataclasses import dataclass

from ladderboard.report import Curve, Histogram, TimingResult, TraceReport
from ladderboard_dashboards import formats
from ladderboard_dashboards.charts import layout
from ladderboard_dashboards.marks import marks
from ladderboard_dashboards.rankings import Entry, Ranking

LEAK_THRESHOLD = 10


@dataclass(frozen=True)
class Chart:
    kind: str  # a key of specs.SPECS
    height: int  # kept free until it is drawn, so that the page does not jump
    rows: list[dict[str, object]]
    params: dict[str, object]


def ranking(ranked: Ranking) -> Chart:
    cycles = [value for each in ranked.entries for value in (each.bench.cycles, *each.bench.ci95)]
    return Chart(
        kind="ranking",
        height=layout.RANKING_ROW * len(ranked.entries) + layout.AXIS,
        rows=[_ranking_row(entry) for entry in ranked.entries],
        params={"ticks": layout.log_ticks(min(cycles), max(cycles))},
    )


def along_trace(curve: Curve, threshold: float | None = None) -> Chart:
    row = dict(curve) | {"threshold": threshold}
    return Chart("along-trace", layout.ALONG_TRACE + layout.AXIS, rows=[row], params={})


def trace_charts(report: TraceReport) -> dict[str, Chart]:
    """By their titles."""
    if report.recovery:
        return {
            "Welch's t, of the segments of ones against those of zeros": along_trace(
                report.first_order.t
            ),
            "The mean segment": along_trace(report.mean),
        }
    charts = {
        f"{order}-order t, with its threshold dashed": along_trace(test.t, test.threshold)
        for order, test in (("First", report.first_order), ("Second", report.second_order))
        if test
    }
    return charts | {"The mean trace": along_trace(report.mean)}


def distributions(histogram: Histogram | None) -> Chart | None:
    """A row for each fixed secret. Counts stay in arrays, which keeps a long page small."""
    if histogram is None:
        return None
    rows: list[dict[str, object]] = [
        {"name": formats.visible(name), "order": order, "counts": counts}
        for order, (name, counts) in enumerate(histogram.counts.items())
        if name != "random"
    ]
    if not rows or len(histogram.edges) < 2:
        return None
    return Chart(
        kind="distributions",
        height=(layout.DISTRIBUTION_ROW + layout.DISTRIBUTION_LABEL) * len(rows) + layout.AXIS,
        rows=rows,
        params={
            "edges": [round(edge, 2) for edge in histogram.edges],
            "baseline": histogram.counts.get("random", []),
        },
    )


def t_curve(timing: TimingResult) -> Chart | None:
    classes = [fixed for fixed in timing.classes if fixed.t_curve]
    if not classes:
        return None
    highest = max(abs(t) for fixed in classes for _, t in fixed.t_curve)
    legend_rows = math.ceil(len(classes) / layout.LEGEND_COLUMNS) + 1
    return Chart(
        kind="t-curve",
        height=layout.T_CURVE + layout.AXIS + layout.LEGEND_ROW * legend_rows,
        rows=[
            {
                "name": formats.visible(fixed.name),
                "measurements": [measurements for measurements, _ in fixed.t_curve],
                "t": [round(abs(t), 2) for _, t in fixed.t_curve],
            }
            for fixed in classes
        ],
        params={
            "ticks": layout.log_ticks(0, max(highest, 2 * LEAK_THRESHOLD)),
            "names": [formats.visible(fixed.name) for fixed in classes],
        },
    )


def _ranking_row(entry: Entry) -> dict[str, object]:
    result, bench = entry.result, entry.bench
    title, figure = formats.visible(result.title), formats.figure(bench.cycles)
    caveats = [mark.label for mark in marks(result)]
    spoken = f"{title}: {figure} cycles, 95 % interval {formats.interval(bench.ci95)}"
    return {
        "place": entry.place,
        "name": title,
        "figure": figure,
        "caveats": " · ".join(caveats),
        "description": ", ".join([spoken, *caveats]),
        "cycles": bench.cycles,
        "low": max(bench.ci95[0], 0),
        "high": bench.ci95[1],
        "timing": getattr(result.checks.timing, "verdict", None),
    }
