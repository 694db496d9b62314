"""The queue of webhook messages."""

from dataclasses import dataclass, field
from datetime import timedelta
from uuid import UUID

from sqlalchemy import Engine, func, select, update

from ladderboard.store.tables import deliveries, schedules

PAUSES = (2, 10, 60, 300, 1800, 7200, 21600, 43200)
"""Seconds before each retry."""

_LEASE = timedelta(minutes=2)


@dataclass(frozen=True)
class Delivery:
    id: UUID
    attempts: int
    body: str
    trusted: bool
    url: str | None = field(repr=False)
    secret: str = field(repr=False)


def take_due(engine: Engine) -> Delivery | None:
    query = (
        select(deliveries, schedules.c.definition, schedules.c.trusted, schedules.c.webhook_secret)
        .where(schedules.c.id == deliveries.c.schedule_id, deliveries.c.next_at <= func.now())
        .order_by(deliveries.c.next_at, deliveries.c.number)
        .with_for_update(skip_locked=True, of=deliveries)
    )
    with engine.begin() as connection:
        if not (row := connection.execute(query.limit(1)).first()):
            return None
        lease = update(deliveries).values(next_at=func.now() + _LEASE, attempts=row.attempts + 1)
        connection.execute(lease.where(deliveries.c.id == row.id))
    url, trusted = row.definition.get("webhook"), "webhook" in row.trusted
    return Delivery(row.id, row.attempts + 1, row.body, trusted, url, row.webhook_secret)


def record(engine: Engine, delivery: Delivery, problem: str | None) -> None:
    pause = PAUSES[delivery.attempts - 1 : delivery.attempts] if problem else ()
    next_at = func.now() + timedelta(seconds=pause[0]) if pause else None
    with engine.begin() as connection:
        done = update(deliveries).values(next_at=next_at, problem=problem)
        connection.execute(done.where(deliveries.c.id == delivery.id))
