import pytest

from tests.support.service import Served


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("service")) as served:
        yield served


@pytest.fixture(scope="package")
def idle(tmp_path_factory):
    """A service with no worker, so that a test can play the worker."""
    with Served(tmp_path_factory.mktemp("idle"), workers=0) as served:
        yield served
