"""All SQL. Each function takes the engine and is one transaction.

A transaction that changes a run locks the run's row before any of its jobs.
"""

from pathlib import Path

from sqlalchemy import Engine, create_engine, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError

from ladderboard.errors import BadInput

_MIGRATION_LOCK = 0x4C6164646572


def connect(url: str) -> Engine:
    try:
        address = make_url(url).set(drivername="postgresql+psycopg")
    except (ArgumentError, ValueError) as error:
        raise BadInput("LADDERBOARD_DATABASE_URL: expected postgresql://USER@HOST/NAME") from error
    return create_engine(
        address,
        pool_pre_ping=True,
        connect_args={"connect_timeout": 5, "options": "-c timezone=UTC"},
    )


def migrate(engine: Engine) -> None:
    """Brings the schema up to date, in one transaction. Several processes may call this at once."""
    from alembic import command, config, util

    settings = config.Config()
    scripts = Path(__file__).with_name("migrations")
    settings.set_main_option("script_location", str(scripts).replace("%", "%%"))
    with engine.begin() as connection:
        connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        settings.attributes["connection"] = connection
        try:
            command.upgrade(settings, "head")
        except util.CommandError as error:
            raise BadInput(
                f"the database is from a later version of Ladderboard: {error}"
            ) from error


def answers(engine: Engine) -> bool:
    try:
        with engine.connect() as connection:
            connection.execute(select(1))
    except DBAPIError:
        return False
    return True
