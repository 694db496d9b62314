"""Bearer tokens. Only their hashes are stored."""

import hashlib
import secrets
from typing import Literal, NamedTuple
from uuid import uuid4

from sqlalchemy import ColumnElement, Engine, TableClause, false, select, true
from sqlalchemy.dialects.postgresql import insert

from ladderboard.store.tables import tokens

Role = Literal["admin", "submit"]


class Caller(NamedTuple):
    owner: str
    role: Role


def new_token() -> str:
    return f"lb_{secrets.token_hex(24)}"


def register(engine: Engine, token: str, caller: Caller) -> None:
    """Does nothing to a token that is known already."""
    row = insert(tokens).values(id=uuid4(), sha256=_hash(token), **caller._asdict())
    with engine.begin() as connection:
        connection.execute(row.on_conflict_do_nothing())


def identify(engine: Engine, token: str) -> Caller | None:
    query = select(tokens.c.owner, tokens.c.role).where(
        tokens.c.sha256 == _hash(token), tokens.c.revoked_at.is_(None)
    )
    with engine.connect() as connection:
        row = connection.execute(query).first()
    return Caller(*row) if row else None


def visible_to(caller: Caller | None, rows: TableClause) -> ColumnElement[bool]:
    """A private run is for its owner and for admins."""
    if caller and caller.role == "admin":
        return true()
    return rows.c.private.is_(False) | (rows.c.owner == caller.owner if caller else false())


def _hash(token: str) -> str:
    # A token is too random to guess, so a slow hash would add nothing.
    return hashlib.sha256(token.encode()).hexdigest()
