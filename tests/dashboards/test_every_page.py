import subprocess
import sys

import pytest
from playwright.sync_api import Page, expect

from ladderboard.report import NoResult, Published, SizeResult, Testbed
from ladderboard_dashboards import (
    CONTENT_SECURITY_POLICY,
    asset,
    error_page,
    leaderboard_page,
    run_page,
    runs_page,
)
from tests.dashboards.drawing import boxes, drawn, layer
from tests.dashboards.examples import catalogue, failed, latest, report, variant
from tests.dashboards.server import Site

HOSTILE = "'\"></script></pre><img id=planted src=x>{{7*7}}&lt;\\"


def pages_with(text: str) -> dict[str, str]:
    """Every page, with `text` wherever a user can put some."""
    paper = Published(value=1, unit=text, platform=text, source=text, curve=text, note=text)
    checks = {
        "size": SizeResult(code_bytes=1, stack_bytes=1, static_bytes=1, excludes=[text]),
        "flow": NoResult(status="error", reason=text),
    }
    testbed = Testbed(id=text, cpu=text, counter="pmu")
    variants = [
        variant(f"a/{text}", checks=checks, description=text, published=[paper], testbed=testbed),
        failed(f"b/{text}", "wrong", text),
    ]
    run = report(variants, owner=text, branch=text, revision=text, purpose=text)
    return {
        "/": leaderboard_page(latest(variants, owner=text), [run]),
        "/filtered": leaderboard_page(latest(variants), [], curve=text, operation=text),
        "/run": run_page(run),
        "/runs": runs_page([run], text),
        "/error": error_page(404, text),
    }


def test_hostile_text_stays_text(page: Page, site: Site) -> None:
    for path, html in pages_with(HOSTILE).items():
        page.goto(site.put(path, html))
        expect(page.locator("main")).to_contain_text(HOSTILE)
        if path == "/":
            chart = drawn(page.locator("main"), "ranking")
            expect(layer(chart, "label")).to_have_text([f"a/{HOSTILE}"])
        expect(page.locator("#planted")).to_have_count(0)


def test_characters_that_hide_or_reorder_text_are_spelt_out() -> None:
    for html in pages_with("x\x1b\u202ey").values():
        assert "x\\x1b\\u202ey" in html
    assert b"\\ud800" in error_page(599, "\ud800").encode()


def test_long_words_fit_a_phone(page: Page, site: Site) -> None:
    page.set_viewport_size({"width": 360, "height": 740})
    for path, html in pages_with("w" * 300).items():
        page.goto(site.put(path, html))
        if path == "/run":
            drawn(page.locator("main"), "t-curve")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path


def test_a_chart_follows_the_colour_scheme_and_the_width(page: Page, site: Site) -> None:
    page.goto(site.put("/", leaderboard_page(latest(catalogue()), [])))
    chart = drawn(page.locator("main"), "ranking")
    inks = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        inks.append(page.evaluate("getComputedStyle(document.body).color"))
        expect(layer(chart, "label").first).to_have_css("fill", inks[-1])
    assert inks[0] != inks[1]

    page.set_viewport_size({"width": 360, "height": 740})
    expect(chart.locator("svg[width^='3']")).to_be_visible()
    name, caveats, figure = (
        boxes(layer(chart, text))[2] for text in ("label", "caveats", "figure")
    )
    assert name["right"] < caveats["left"] < caveats["right"] < figure["left"]
    expect(layer(chart, "figure").nth(2)).to_have_text("71,000")


def test_nothing_is_called_secure() -> None:
    for html in (leaderboard_page(latest(catalogue()), []), run_page(report(catalogue()))):
        assert "secure" not in html.lower()


def test_the_policy_allows_only_this_host() -> None:
    rules = dict(rule.split(maxsplit=1) for rule in CONTENT_SECURITY_POLICY.split(";"))
    assert rules["default-src"] == "'none'"
    assert set(rules.values()) == {"'none'", "'self'"}


@pytest.mark.parametrize("name", ["", "missing.css", "../assets.py", "../templates/base.html"])
def test_only_listed_assets_are_served(name: str) -> None:
    assert asset(name) is None


def test_pages_do_not_wait_for_the_chart_libraries() -> None:
    code = (
        "import sys, ladderboard_dashboards as pages; pages.leaderboard_page([], []);"
        "sys.exit('altair' in sys.modules or 'vl_convert' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
