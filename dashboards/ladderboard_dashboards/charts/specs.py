"""How each kind of chart looks: Vega-Lite, with the data and parameters left to fill in.

Colours are the style sheet's variables, so that a chart follows light and dark without redrawing.
"""

from collections.abc import Callable
from typing import Any

import altair as alt

from ladderboard_dashboards.charts import layout
from ladderboard_dashboards.charts.data import LEAK_THRESHOLD

VEGA_LITE_VERSION = ".".join(alt.SCHEMA_VERSION.split(".")[:2])

INK, MUTED, LINE = "var(--ink)", "var(--muted)", "var(--line)"
ACCENT, BAD = "var(--accent)", "var(--bad)"

_ROWS = alt.NamedData(name="rows")
_GROUPED = ",.10~r"  # thousands separators, and never an exponent
_CONFIG: dict[str, Any] = {
    "background": "transparent",
    "font": "system-ui, sans-serif",
    "padding": 0,
    "view": {"stroke": None},
    "text": {"color": INK, "fontSize": 12},
    "axis": {
        "domainColor": MUTED,
        "tickColor": MUTED,
        "gridColor": LINE,
        "labelColor": MUTED,
        "labelFontSize": 11,
        "labelSeparation": 10,
        "labelOverlap": "greedy",
        "titleColor": MUTED,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titlePadding": 8,
    },
    "legend": {"labelColor": INK, "labelFontSize": 11, "labelLimit": 90, "orient": "bottom"},
    "header": {"labelColor": INK, "labelFontSize": 12},
    "range": {"category": [f"var(--series-{number})" for number in range(1, 9)]},
}

# Logarithmic, but with room for zero.
_TICKS = alt.ExprRef(expr="ticks")
_OVER_TICKS = alt.Scale(
    type="symlog", zero=False, nice=False, domain=alt.ExprRef(expr="extent(ticks)"), clamp=True
)


def ranking() -> alt.TopLevelMixin:
    """Names stand above their points, not beside them, so that a phone has room for both."""
    axis = alt.Axis(
        values=_TICKS,
        format=_GROUPED,
        grid=False,
        title="Core cycles, logarithmic scale",
    )
    rows = alt.Chart().encode(y=alt.Y("place:O", axis=None))
    left, right = alt.value(0), alt.value("width")
    verdict = "datum.timing == 'leak' ? '{}' : datum.timing == 'no-leak-found' ? '{}' : '{}'"

    track = rows.mark_rule(color=LINE, yOffset=8, aria=False).encode(x=left, x2=right)
    interval = rows.mark_rule(color=INK, strokeWidth=2, yOffset=8, aria=False).encode(
        x=alt.X("low:Q", scale=_OVER_TICKS, axis=axis), x2="high:Q"
    )
    cap = rows.mark_tick(color=INK, size=14, thickness=1, opacity=1, yOffset=8, aria=False)
    point = rows.mark_point(
        filled=True,
        size=100,
        opacity=1,
        yOffset=8,
        shape=alt.ExprRef(expr=verdict.format("triangle-up", "circle", "square")),
        color=alt.ExprRef(expr=verdict.format(BAD, ACCENT, MUTED)),
    ).encode(x="cycles:Q", description="description:N", tooltip="description:N")

    # Where the line is short, the name and the caveats are cut, but never the figure.
    figure_width = "(8 * length(datum.figure) + 8)"
    caveats_width = f"min(6.5 * length(datum.caveats), width * 0.6 - {figure_width})"
    figure = rows.mark_text(align="right", dy=-10, aria=False).encode(x=right, text="figure:N")
    caveats = rows.mark_text(
        align="right",
        dy=-10,
        color=MUTED,
        aria=False,
        dx=alt.ExprRef(expr=f"-{figure_width}"),
        limit=alt.ExprRef(expr=f"width * 0.6 - {figure_width}"),
    ).encode(x=right, text="caveats:N")
    name = rows.mark_text(
        align="left",
        dy=-10,
        fontWeight=600,
        aria=False,
        limit=alt.ExprRef(expr=f"width - {figure_width} - {caveats_width} - 8"),
    ).encode(x=left, text="name:N")

    layers = _named(
        track=track,
        interval=interval,
        low=cap.encode(x="low:Q"),
        high=cap.encode(x="high:Q"),
        point=point,
        label=name,
        caveats=caveats,
        figure=figure,
    )
    return alt.LayerChart(
        layer=layers, data=_ROWS, height=alt.Step(layout.RANKING_ROW), config=_CONFIG
    ).add_params(alt.param(name="ticks", value=[0, 1]))


def distributions() -> alt.TopLevelMixin:
    """Each shape is scaled to its own peak, or a narrow class would flatten a wide one."""
    steps = alt.Chart().encode(
        x=alt.X(
            "cycles:Q",
            title="Cycles per call",
            scale=alt.Scale(zero=False, nice=False),
            axis=alt.Axis(format=_GROUPED, tickCount=5, grid=False),
        )
    )
    share = alt.Scale(domain=[0, 1])
    random = steps.mark_area(interpolate="step-after", color=MUTED, opacity=0.4, aria=False)
    fixed = steps.mark_line(interpolate="step-after", color=ACCENT, strokeWidth=1.5, aria=False)
    layers = _named(
        random=random.encode(y=alt.Y("random:Q", scale=share, axis=None, stack=None)),
        fixed=fixed.encode(y=alt.Y("fixed:Q", scale=share, axis=None)),
    )
    header = alt.Header(orient="top", labelAnchor="start", labelPadding=2, labelLimit=280)
    return (
        alt.FacetChart(
            data=_ROWS,
            facet=alt.FacetMapping(
                row=alt.Row("name:N", sort=alt.SortField("order"), title=None, header=header)
            ),
            spec=alt.LayerChart(layer=layers, height=layout.DISTRIBUTION_ROW),
            spacing=8,
            config=_CONFIG,
        )
        .transform_calculate(bin="sequence(length(edges))", peak="extent(datum.counts)[1]")
        .transform_flatten(["bin"])
        .transform_calculate(
            cycles="edges[datum.bin]",
            fixed="datum.counts[datum.bin] / datum.peak || 0",
            random="baseline[datum.bin] / extent(baseline)[1] || 0",
        )
        .add_params(alt.param(name="edges", value=[]), alt.param(name="baseline", value=[]))
    )


def t_curve() -> alt.TopLevelMixin:
    y = alt.Y(
        "t:Q", title="Largest |t|", scale=_OVER_TICKS, axis=alt.Axis(values=_TICKS, format=_GROUPED)
    )
    legend = alt.Legend(title=None, columns=layout.LEGEND_COLUMNS)
    names = alt.Scale(domain=alt.ExprRef(expr="names"))  # one domain, so the legends merge
    curves = (
        alt.Chart(_ROWS)
        .transform_flatten(["measurements", "t"])
        .encode(
            x=alt.X(
                "measurements:Q",
                title="Measurements",
                axis=alt.Axis(format=_GROUPED, tickCount=4, grid=False),
            ),
            y=y,
            color=alt.Color("name:N", scale=names, legend=legend),
        )
    )
    points = curves.mark_point(filled=True, size=36, opacity=1, aria=False).encode(
        shape=alt.Shape("name:N", scale=names, legend=legend)
    )
    threshold = alt.Chart(alt.InlineData(values=[{"t": LEAK_THRESHOLD}])).encode(y=y)
    note = threshold.mark_text(align="right", dy=-8, fontSize=11, aria=False).encode(
        x=alt.value("width"), text=alt.value(f"leak threshold, |t| = {LEAK_THRESHOLD}")
    )
    layers = _named(
        curve=curves.mark_line(strokeWidth=1.25, aria=False),
        point=points,
        threshold=threshold.mark_rule(color=INK, strokeDash=[5, 4], aria=False),
        note=note,
    )
    return alt.LayerChart(
        layer=layers, height=layout.T_CURVE, autosize="fit-x", config=_CONFIG
    ).add_params(alt.param(name="ticks", value=[0, 1]), alt.param(name="names", value=[]))


def along_trace() -> alt.TopLevelMixin:
    """A band from the least to the greatest value of each stretch, so that no peak is lost."""
    x = alt.X(
        "at:Q",
        scale=alt.Scale(zero=False, nice=False),
        axis=alt.Axis(format=_GROUPED, tickCount=5, grid=False, title="Sample"),
    )
    axis = alt.Axis(format=_GROUPED, tickCount=5, title=None)
    scale = alt.Scale(zero=False)
    band = (
        alt.Chart()
        .transform_calculate(index="sequence(length(datum.low))")
        .transform_flatten(["index", "low", "high"])
        .transform_calculate(at="datum.first + datum.index * datum.step")
        .mark_area(color=ACCENT, stroke=ACCENT, strokeWidth=1, strokeJoin="round", aria=False)
        .encode(x=x, y=alt.Y("low:Q", scale=scale, axis=axis), y2="high:Q")
    )
    # Without a threshold its lines lie unseen on the band, since Vega warns of an empty layer.
    limits = (
        alt.Chart()
        .transform_calculate(
            limit="datum.threshold ? [-datum.threshold, datum.threshold] : [datum.low[0]]"
        )
        .transform_flatten(["limit"])
        .mark_rule(
            color=INK,
            strokeDash=[5, 4],
            aria=False,
            opacity=alt.ExprRef(expr="datum.threshold ? 1 : 0"),
        )
        .encode(y=alt.Y("limit:Q", scale=scale, axis=axis))
    )
    return alt.LayerChart(
        layer=[band, limits],
        data=_ROWS,
        height=layout.ALONG_TRACE,
        autosize="fit-x",
        config=_CONFIG,
    )


def _named(**layers: alt.Chart) -> list[alt.Chart]:
    """Vega gives the marks of a layer the class `NAME_marks`."""
    return [layer.properties(name=name) for name, layer in layers.items()]


SPECS: dict[str, Callable[[], alt.TopLevelMixin]] = {
    "ranking": ranking,
    "distributions": distributions,
    "t-curve": t_curve,
    "along-trace": along_trace,
}
