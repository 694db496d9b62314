"""Charts. A page holds only their data, and the browser draws each as it scrolls into view.

`specs` says how each kind looks, and `data` fills one in. Pages never wait for Altair, and users'
text reaches Vega only as data, never as part of an expression.
"""

from ladderboard_dashboards.charts.data import (
    Chart,
    along_trace,
    distributions,
    ranking,
    t_curve,
    trace_charts,
)

__all__ = ["Chart", "along_trace", "distributions", "ranking", "t_curve", "trace_charts"]
