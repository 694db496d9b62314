"""A pinned run keeps its raw samples. The pin is no part of the run, which never changes."""

from uuid import UUID

from sqlalchemy import Engine, delete, exists, select
from sqlalchemy.dialects.postgresql import insert

from ladderboard.store.tables import pins


def set_pinned(engine: Engine, run_id: UUID, pinned: bool) -> None:
    add = insert(pins).values(run_id=run_id).on_conflict_do_nothing()
    with engine.begin() as connection:
        connection.execute(add if pinned else delete(pins).where(pins.c.run_id == run_id))


def is_pinned(engine: Engine, run_id: UUID) -> bool:
    with engine.connect() as connection:
        return bool(connection.scalar(select(exists().where(pins.c.run_id == run_id))))
