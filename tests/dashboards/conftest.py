from collections.abc import Iterator

import pytest

from tests.dashboards.browser import browser, page
from tests.dashboards.server import Site, serving

__all__ = ["browser", "page", "site"]


@pytest.fixture
def site() -> Iterator[Site]:
    with serving() as site:
        yield site
