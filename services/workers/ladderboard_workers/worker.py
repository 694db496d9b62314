"""A worker: Celery wakes it, and it takes jobs from PostgreSQL until none is left."""

import logging
import os
import socket
import threading
import time
from functools import lru_cache, partial
from uuid import UUID

from celery import signals
from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError, OperationalError

from ladderboard.broker import DRAIN_TASK, Broker
from ladderboard.store import jobs, runs
from ladderboard.submission.archive import unpack
from ladderboard.submission.variants import Variant, read_variants
from ladderboard_workers import interruption
from ladderboard_workers.evaluate import evaluate
from ladderboard_workers.host import Host

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1.0


class Worker:
    def __init__(self, engine: Engine, broker: Broker, host: Host, lease_seconds: float) -> None:
        host.sandbox.require_isolation()
        self._engine, self._broker, self._host = engine, broker, host
        self._lease_seconds = lease_seconds
        self._name = f"{socket.gethostname()}-{os.getpid()}"
        self._stopping = threading.Event()
        self._job: jobs.Job | None = None
        self._job_changes = threading.Lock()

    def serve(self) -> None:
        """Works until SIGTERM, which hands the current job back."""
        celery = self._broker.celery

        @celery.task(name=DRAIN_TASK)
        def drain() -> None:
            self.drain()

        signals.worker_shutting_down.connect(lambda **_: self.stop(), weak=False)
        threading.Thread(target=self._keep_house, daemon=True).start()
        # One job at a time, in this process: a worker is one stream of measurements.
        options = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
        celery.worker_main(["--quiet", "worker", f"--hostname=worker@{self._name}", *options])

    def stop(self) -> None:
        self._stopping.set()
        interruption.requested.set()

    def drain(self) -> None:
        while not self._stopping.is_set():
            job = jobs.claim(self._engine, self._name, self._lease_seconds)
            if job is None:
                return
            try:
                self._hold(job)
                self._work(job)
            except interruption.Interrupted:
                jobs.hand_back(self._engine, job)
            except Exception as error:
                logger.exception("job %d failed", job.id)
                cause = (
                    "the database did not answer"
                    if isinstance(error, OperationalError)
                    else f"the worker met {type(error).__name__}"
                )
                jobs.fail(self._engine, job, cause)
            finally:
                self._hold(None)

    def _work(self, job: jobs.Job) -> None:
        wanted, plan = jobs.instructions(self._engine, job)
        variant = _variants(self._engine, job.run_id)[
            wanted.implementation, wanted.name, wanted.curve, wanted.operation
        ]
        on_progress = partial(jobs.report_progress, self._engine, job)
        report, samples = evaluate(variant, plan, self._host, on_progress)
        jobs.complete(self._engine, job, report, samples)

    def _hold(self, job: jobs.Job | None) -> None:
        with self._job_changes:
            self._job = job
            interruption.requested.clear()
            if self._stopping.is_set():
                interruption.requested.set()

    def _keep_house(self) -> None:
        """Renews the lease, notices a cancellation, and makes up for lost workers and wake-ups."""
        while True:
            try:
                with self._job_changes:
                    job = self._job
                    if job and not jobs.renew(self._engine, job, self._lease_seconds):
                        interruption.requested.set()
                if jobs.reap(self._engine) and not job:
                    self._broker.wake()
            except DBAPIError as error:
                logger.warning("the database does not answer: %s", error.orig)
            except Exception:  # this thread must outlive any fault, or leases would lapse
                logger.exception("housekeeping failed")
            time.sleep(min(HEARTBEAT_SECONDS, self._lease_seconds / 4))


@lru_cache(maxsize=1)
def _variants(engine: Engine, run_id: UUID) -> dict[tuple[str, ...], Variant]:
    variants = read_variants(unpack(runs.archive_of(engine, run_id)))
    return {variant.identity: variant for variant in variants}
