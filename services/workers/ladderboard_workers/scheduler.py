"""The scheduler: it makes up for lost workers, and clears out what is old."""

import logging
import threading
import time

from sqlalchemy import Engine

from ladderboard.service_settings import ServiceSettings
from ladderboard.store import upkeep
from ladderboard_workers.rounds import keep_doing

logger = logging.getLogger(__name__)

_CLEARING_SECONDS = 60


def schedule(engine: Engine, settings: ServiceSettings, stopping: threading.Event) -> None:
    cleared = -float("inf")

    def one_round() -> None:
        nonlocal cleared
        if upkeep.settled(engine, settings.lease_seconds):
            for job in upkeep.reap(engine):
                logger.warning("a lease ended", extra=job.for_log)
            upkeep.unpin_stranded(engine, settings.lease_seconds)
        if upkeep.settled(engine, settings.wait_seconds):
            for job in upkeep.skip_hopeless(engine, settings.wait_seconds):
                logger.warning("no worker can run this job", extra=job.for_log)
        if time.monotonic() > cleared + _CLEARING_SECONDS:
            upkeep.forget_old(engine, settings.sample_days)
            cleared = time.monotonic()

    keep_doing(one_round, min(5, settings.lease_seconds / 4), stopping, settings.heartbeat_file)
