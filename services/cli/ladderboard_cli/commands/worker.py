"""ladderboard worker"""

from ladderboard.errors import BadInput
from ladderboard_cli.output import say
from ladderboard_workers.errors import EvaluationError


def worker() -> None:
    """Evaluate jobs from LADDERBOARD_DATABASE_URL, woken through LADDERBOARD_REDIS_URL."""
    from ladderboard import store
    from ladderboard.broker import Broker
    from ladderboard.service_settings import read_settings
    from ladderboard_workers.host import this_host
    from ladderboard_workers.worker import Worker

    settings = read_settings()
    if not settings.database_url or not settings.redis_url:
        raise BadInput(
            "set LADDERBOARD_DATABASE_URL and LADDERBOARD_REDIS_URL; "
            "`ladderboard serve` writes its own to DIR/environment"
        )
    engine, broker = store.connect(settings.database_url), Broker(settings.redis_url)
    if not store.answers(engine):
        raise EvaluationError("the database at LADDERBOARD_DATABASE_URL does not answer")
    host = this_host()
    ready = Worker(engine, broker, host, settings.lease_seconds)
    say(f"A worker is ready on {host.processor.name}")
    ready.serve()
