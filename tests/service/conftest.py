import pytest

from tests.support.service import Served


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("service"), LADDERBOARD_WAIT_SECONDS="3") as served:
        yield served


@pytest.fixture(scope="package")
def idle(tmp_path_factory):
    """A service with no worker, so that a test can play the worker."""
    with Served(
        tmp_path_factory.mktemp("idle"), workers=0, LADDERBOARD_LEASE_SECONDS="100000"
    ) as served:
        yield served
