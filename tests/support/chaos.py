"""Runs jobs through a real service while its parts are killed, frozen and restarted."""

import os
import random
import signal
import socket
import subprocess
import time
from collections import Counter
from contextlib import suppress

import httpx
from sqlalchemy import text
from sqlalchemy.exc import OperationalError

from ladderboard.submission.archive import pack
from tests.support.service import COMMAND, Served, clean_environment, eventually
from tests.support.submissions import planted

LEASE_SECONDS = 3
JOBS_PER_RUN = 4
FAULTS = ("kill worker", "freeze worker", "kill redis", "crash postgres", "kill api", "stop worker")


class Api:
    """An API of its own beside the served one, since that shares a process with the supervisor."""

    def __init__(self, service):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.service, self.process = service, None
        self.restart()

    def restart(self):
        self.stop()
        self.process = subprocess.Popen(
            [COMMAND, "api", "--port", str(self.port)],
            env=clean_environment(**self.service.environment),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def submit(self, number):
        """The run's id, or None if it was not accepted. A retry has the same key."""
        tree = planted(variants=[{"name": str(n)} for n in range(JOBS_PER_RUN)])
        with suppress(httpx.TransportError):
            response = httpx.post(
                f"http://127.0.0.1:{self.port}/api/v1/submissions",
                files={"archive": pack(tree)},
                data={"checks": "bench", "budget": "0.5"},
                headers={
                    "Authorization": f"Bearer {self.service.token}",
                    "Idempotency-Key": str(number),
                },
                trust_env=False,
                timeout=60,
            )
            assert response.status_code in (202, 503), response.text
            return response.json().get("id")
        return None


def any_running(service):
    """Also true once there is nothing left to run."""
    with suppress(OperationalError), service.engine.connect() as connection:
        states = set(connection.scalars(text("SELECT DISTINCT state FROM jobs")))
        return "running" in states or "queued" not in states
    return False


def inflict(fault, service, api, rng):
    if fault == "kill api":
        api.restart()
        return
    part = fault.split()[1]
    if fault == "kill worker":  # all of them, so that one is in the middle of a job
        eventually(lambda: any_running(service))
        for pid in [pid for pid, line in service.children().items() if part in line]:
            os.kill(pid, signal.SIGKILL)
        return
    pid = rng.choice(
        eventually(lambda: [pid for pid, line in service.children().items() if part in line])
    )
    how = {
        "kill": signal.SIGKILL,
        "freeze": signal.SIGSTOP,
        "crash": signal.SIGQUIT,
        "stop": signal.SIGTERM,
    }
    os.kill(pid, how[fault.split()[0]])
    if fault == "freeze worker":
        time.sleep(2 * LEASE_SECONDS)
        os.kill(pid, signal.SIGCONT)


def chaos(folder, jobs, least_faults):
    """What happened, once every run has ended. It asserts that each job has exactly one result."""
    rng, faults, accepted = random.Random(1), Counter(), []
    with Served(folder, workers=2, LADDERBOARD_LEASE_SECONDS=str(LEASE_SECONDS)) as service:
        api = Api(service)

        def unfinished():
            items = service.admin.get("/api/v1/runs?limit=1000").json().get("items")
            return (
                len(accepted) if items is None else sum("finished_at" not in run for run in items)
            )

        try:
            while len(accepted) * JOBS_PER_RUN < jobs or faults.total() < least_faults:
                while len(accepted) * JOBS_PER_RUN < jobs and unfinished() < 3:
                    accepted.append(eventually(lambda: api.submit(len(accepted))))
                faults[fault := FAULTS[faults.total() % len(FAULTS)]] += 1
                inflict(fault, service, api, rng)
                time.sleep(rng.uniform(1, 4))
            eventually(lambda: not unfinished(), 600)
        finally:
            api.stop()
        runs = [service.run(run_id) for run_id in accepted]
        with service.engine.connect() as connection:
            attempts, closed, total = connection.execute(
                text("SELECT sum(attempt), sum((state = 'closed')::int), count(*) FROM jobs")
            ).one()
            events = connection.execute(
                text("SELECT run_id, data FROM events WHERE kind = 'variant'")
            ).all()
    endings = Counter(
        (run_id, data["position"])
        for run_id, data in events
        if {"queued", "running"}.isdisjoint(data["checks"].values())
    )
    assert total == closed == len(endings) == jobs and set(endings.values()) == {1}
    verifies = [variant["checks"]["verify"] for run in runs for variant in run["variants"]]
    given_up = [each for each in verifies if each.get("verdict") != "correct"]
    # By chance, three faults may fall on one job.
    assert all("3 attempts failed" in each["reason"] for each in given_up), given_up
    assert len(given_up) <= 1 + jobs // 50 and attempts > jobs
    return {"faults": dict(faults), "attempts": attempts, "given up": len(given_up)}
