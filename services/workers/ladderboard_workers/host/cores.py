"""Reserves a physical core, so that no two evaluations on a machine time on the same one."""

import fcntl
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ladderboard_workers import interruption

_CPUS = Path("/sys/devices/system/cpu")
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")

Release = Callable[[], None]
Lock = Callable[[str], Release | None]
"""Takes the lock of this name, if it is free."""


def physical_cores() -> dict[int, int]:
    """For each core that we may use, by its first hyperthread, a hyperthread that we may use."""
    return {_first_sibling(cpu): cpu for cpu in sorted(os.sched_getaffinity(0), reverse=True)}


class Reservation:
    """Holds one core at a time."""

    def __init__(self, shared_lock: Lock | None) -> None:
        self.cpu = -1
        self._shared_lock = shared_lock
        self._held = ExitStack()

    def move(self) -> bool:
        """Changes to the next free core, if there is one."""
        cores = sorted(physical_cores().items(), key=lambda core: (core[1] <= self.cpu, core[1]))
        for core, cpu in cores:
            with ExitStack() as taken:
                if cpu != self.cpu and self._take(core, taken):
                    self.release()
                    self.cpu, self._held = cpu, taken.pop_all()
                    return True
        return False

    def release(self) -> None:
        self._held.close()

    def _take(self, core: int, taken: ExitStack) -> bool:
        if (descriptor := _try_lock(core)) is None:
            return False
        taken.callback(os.close, descriptor)
        if self._shared_lock is None:
            return True
        # Containers share their machine's boot id.
        if release := self._shared_lock(f"core {core} of {_BOOT_ID.read_text().strip()}"):
            taken.callback(release)
        return release is not None


@contextmanager
def reserve_core(shared_lock: Lock | None = None) -> Iterator[Reservation]:
    """Waits for a free core."""
    reservation = Reservation(shared_lock)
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
