"""Fixtures for tests in a real Chromium. Import both `browser` and `page` to use either.

Playwright keeps an event loop in the main thread, so later tests cannot call `asyncio.run` there.
"""

import shutil
from collections.abc import Iterator

import pytest
from playwright.sync_api import Browser, ConsoleMessage, Page, sync_playwright

TIMEOUT_MS = 30_000

# Each import of a fixture is a fixture of its own, but a thread can run only one Playwright.
_running: list[Browser] = []


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    if _running:
        yield _running[0]
        return
    with sync_playwright() as playwright:
        _running.append(playwright.chromium.launch(executable_path=shutil.which("chromium")))
        yield _running[0]
        _running.pop().close()


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    """A page that fails its test on an uncaught exception, a console error or a warning.

    Chromium reports a breach of the Content-Security-Policy, and any status from 400, as an error.
    """
    problems: list[str] = []

    def note(message: ConsoleMessage) -> None:
        if message.type in ("error", "warning"):
            problems.append(f"{message.text} ({message.location['url']})")

    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(TIMEOUT_MS)
        page = context.new_page()
        page.on("console", note)
        page.on("pageerror", lambda error: problems.append(str(error)))
        yield page
    assert not problems, problems
