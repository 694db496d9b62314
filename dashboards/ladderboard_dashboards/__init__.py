"""The dashboards: pure functions from report models to HTML, and the files that pages load."""

from ladderboard_dashboards.assets import CONTENT_SECURITY_POLICY, asset
from ladderboard_dashboards.pages import (
    error_page,
    leaderboard_page,
    run_page,
    runs_page,
    traces_page,
)

__all__ = [
    "CONTENT_SECURITY_POLICY",
    "asset",
    "error_page",
    "leaderboard_page",
    "run_page",
    "runs_page",
    "traces_page",
]
