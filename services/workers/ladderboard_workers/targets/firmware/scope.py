"""Finds the ChipWhisperer that is attached, and keeps other evaluations off it."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from ladderboard_workers import cancellation
from ladderboard_workers.errors import Unavailable
from ladderboard_workers.toolchain import cache_folder

SCOPES = (
    "ChipWhisperer-Lite",
    "ChipWhisperer-CW1200",
    "ChipWhisperer-Husky",
    "ChipWhisperer-Husky-Plus",
)


def find_board() -> dict[str, Any]:
    """The first scope that is attached, as the package lists it."""
    try:
        devices = import_module("chipwhisperer").list_devices()
    except ImportError:
        reason = "the package chipwhisperer is not installed; see docs/guides/chipwhisperer.md"
    except Exception as error:  # the package has no class of its own for a failure of USB
        reason = f"USB cannot be searched: {error}"
    else:
        if found := next((device for device in devices if device["name"] in SCOPES), None):
            return dict(found)
        reason = "no Lite, Pro or Husky is attached"
    raise Unavailable(f"there is no ChipWhisperer here: {reason}")


def has_board() -> bool:
    with suppress(Unavailable):
        return bool(find_board())
    return False


@contextmanager
def board_lock() -> Iterator[None]:
    with (cache_folder() / "board.lock").open("w") as lock:

        def take() -> bool:
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return True
            return False

        cancellation.wait_until(take)
        yield
