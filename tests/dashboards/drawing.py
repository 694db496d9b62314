"""Reading a chart back from the browser."""

from playwright.sync_api import Locator, expect

from tests.dashboards.browser import TIMEOUT_MS


def drawn(within: Locator, kind: str) -> Locator:
    chart = within.locator(f"[data-chart={kind}]").first
    chart.scroll_into_view_if_needed()
    expect(chart).to_have_attribute("data-drawn", "", timeout=TIMEOUT_MS)
    return chart


def layer(chart: Locator, name: str) -> Locator:
    """The marks of the layer with this name in `charts.specs`."""
    return chart.locator(f"g.role-mark[class*='{name}_marks'] > *")


def boxes(marks: Locator) -> list[dict[str, float]]:
    return marks.evaluate_all("all => all.map(mark => mark.getBoundingClientRect().toJSON())")


def middle(box: dict[str, float]) -> float:
    return (box["left"] + box["right"]) / 2
