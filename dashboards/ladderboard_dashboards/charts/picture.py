"""The charts of a trace analysis, as a file."""

import json
import re
from pathlib import Path
from typing import Any

import vl_convert

from ladderboard.report import TraceReport
from ladderboard_dashboards.charts.data import Chart, trace_charts
from ladderboard_dashboards.charts.specs import SPECS, VEGA_LITE_VERSION

_WIDTH = 720


def picture(report: TraceReport, suffix: str) -> bytes:
    """`suffix` is .svg, .png or .pdf."""
    views = [_filled(title, chart) for title, chart in trace_charts(report).items()]
    config, *_ = (view.pop("config") for view in views)
    config |= {"background": "white", "padding": 12}
    spec = _in_light_colours(json.dumps({"vconcat": views, "config": config}))
    if suffix == ".svg":
        return vl_convert.vegalite_to_svg(spec, vl_version=VEGA_LITE_VERSION).encode()
    if suffix == ".png":
        return vl_convert.vegalite_to_png(spec, vl_version=VEGA_LITE_VERSION, scale=2)
    return vl_convert.vegalite_to_pdf(spec, vl_version=VEGA_LITE_VERSION)


def _filled(title: str, chart: Chart) -> dict[str, Any]:
    spec = SPECS[chart.kind]().to_dict()
    kept = {key: spec[key] for key in ("layer", "height", "config")}
    heading = {"text": title, "anchor": "start"}
    return kept | {"data": {"values": chart.rows}, "width": _WIDTH, "title": heading}


def _in_light_colours(spec: str) -> str:
    theme = (Path(__file__).parents[1] / "static" / "theme.css").read_text()
    colours = dict(reversed(re.findall(r"(--[\w-]+): (#\w+);", theme)))
    return re.sub(r"var\((--[\w-]+)\)", lambda found: colours[found[1]], spec)
