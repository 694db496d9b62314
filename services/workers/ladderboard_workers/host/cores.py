"""Reserves a physical core, so that no two evaluations on a machine time on the same one."""

import fcntl
import os
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ladderboard_workers import interruption

_CPUS = Path("/sys/devices/system/cpu")


def physical_cores() -> dict[int, int]:
    """For each core that we may use, by its first hyperthread, a hyperthread that we may use."""
    return {_first_sibling(cpu): cpu for cpu in sorted(os.sched_getaffinity(0), reverse=True)}


class Reservation:
    """Holds one core at a time."""

    def __init__(self) -> None:
        self.cpu = -1
        self._lock = -1

    def move(self) -> bool:
        """Changes to the next free core, if there is one."""
        cores = sorted(physical_cores().items(), key=lambda core: (core[1] <= self.cpu, core[1]))
        for core, cpu in cores:
            if cpu != self.cpu and (lock := _try_lock(core)) is not None:
                self.release()
                self.cpu, self._lock = cpu, lock
                return True
        return False

    def release(self) -> None:
        if self._lock >= 0:
            os.close(self._lock)
        self._lock = -1


@contextmanager
def reserve_core() -> Iterator[Reservation]:
    """Waits for a free core."""
    reservation = Reservation()
    while not reservation.move():
        interruption.checkpoint()
        time.sleep(interruption.POLL_SECONDS)
    try:
        yield reservation
    finally:
        reservation.release()


def _first_sibling(cpu: int) -> int:
    with suppress(OSError):
        siblings = (_CPUS / f"cpu{cpu}/topology/thread_siblings_list").read_text()
        return int(re.split(r"\D", siblings)[0])
    return cpu


def _try_lock(core: int) -> int | None:
    # The core's own folder is the one lock that every user of the machine can take.
    try:
        lock = os.open(_CPUS / f"cpu{core}", os.O_RDONLY)
    except OSError:
        fallback = Path(tempfile.gettempdir(), f"ladderboard-{os.getuid()}-core-{core}")
        lock = os.open(fallback, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(lock)
        return None
    return lock
