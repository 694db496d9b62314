"""Which job a worker takes next."""

import time
from datetime import timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import (
    ColumnElement,
    Connection,
    Engine,
    Select,
    cast,
    exists,
    func,
    select,
    true,
    update,
)
from sqlalchemy.dialects.postgresql import JSONB

from ladderboard.needs import Machine
from ladderboard.store.jobs import JOB_COLUMNS, Job
from ladderboard.store.progress import lock_run
from ladderboard.store.tables import jobs, owners

_TRIES = 20


def claim(engine: Engine, machine: Machine, lease_seconds: float) -> Job | None:
    """The oldest job that the machine can run, of the owner who was served longest ago."""
    for _ in range(_TRIES):
        with engine.begin() as connection:
            found = connection.execute(_next_in_turn(machine)).first()
            if found and found.testbed:
                return _take(connection, found.id, machine, lease_seconds)
        if found:
            _pin(engine, found.run_id, machine)
        elif any_for(engine, machine):
            time.sleep(0.005)  # another worker is pinning them
        else:
            break
    return None


def any_for(engine: Engine, machine: Machine) -> bool:
    with engine.connect() as connection:
        return bool(connection.scalar(select(exists().where(_fits(machine)))))


def _take(connection: Connection, job_id: int, machine: Machine, lease_seconds: float) -> Job:
    take = update(jobs).values(
        state="running",
        attempt=jobs.c.attempt + 1,
        worker=machine.id,
        claimed_at=func.clock_timestamp(),
        lease_ends_at=func.now() + timedelta(seconds=lease_seconds),
    )
    return Job(*connection.execute(take.where(jobs.c.id == job_id).returning(*JOB_COLUMNS)).one())


def _pin(engine: Engine, run_id: UUID, machine: Machine) -> None:
    """Keeps for one testbed all of a run that it can evaluate, so that the figures compare."""
    unpinned = (jobs.c.run_id == run_id, jobs.c.testbed.is_(None), _fits(machine))
    with engine.begin() as connection:
        lock_run(connection, run_id)
        connection.execute(update(jobs).where(*unpinned).values(testbed=machine.testbed.id))


def _fits(machine: Machine) -> ColumnElement[bool]:
    fits: ColumnElement[bool] = (
        (jobs.c.state == "queued")
        & (func.coalesce(jobs.c.testbed, machine.testbed.id) == machine.testbed.id)
        & jobs.c.needs[machine.architecture].contained_by(cast(machine.offers, JSONB))
    )
    return fits


def _next_in_turn(machine: Machine) -> Select[Any]:
    """It reads a few index entries for each owner, and any jobs that it must pass over."""
    served = jobs.alias("served")
    last = select(func.max(served.c.claimed_at)).where(served.c.owner == owners.c.name)
    # OFFSET keeps the planner from merging the subquery, and so from losing its order.
    turns = (
        select(owners.c.name).order_by(last.scalar_subquery().nulls_first()).offset(0).subquery()
    )
    oldest = (
        select(jobs.c.id, jobs.c.run_id, jobs.c.testbed)
        .where(jobs.c.owner == turns.c.name, _fits(machine))
        .order_by(jobs.c.owner, jobs.c.queued_at, jobs.c.id)
        .limit(1)
        .with_for_update(skip_locked=True, of=jobs)
        .lateral()
    )
    return select(oldest).select_from(turns.join(oldest, true())).limit(1)
