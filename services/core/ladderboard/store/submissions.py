"""Turns a submission into a run and its jobs."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID, uuid4

from sqlalchemy import Engine, select
from sqlalchemy.dialects.postgresql import insert

from ladderboard import __version__
from ladderboard.errors import BadInput
from ladderboard.plan import Plan
from ladderboard.report import VariantReport
from ladderboard.store.events import add_run_event
from ladderboard.store.tables import archives, jobs, results, runs


@dataclass(frozen=True)
class Submission:
    owner: str
    archive: bytes
    variants: Sequence[VariantReport]
    plan: Plan
    request_sha256: str
    """Of all that the user asked for, so that a retry can be told from a reused key."""

    idempotency_key: str | None = None
    private: bool = False
    branch: str = "main"
    revision: str | None = None
    purpose: str = "submission"


def create_run(engine: Engine, submission: Submission) -> UUID:
    """The new run's id, or that of the run which already has this idempotency key."""
    run_id, plan = uuid4(), submission.plan
    sha256 = hashlib.sha256(submission.archive).hexdigest()
    run = insert(runs).values(
        id=run_id,
        owner=submission.owner,
        private=submission.private,
        branch=submission.branch,
        revision=submission.revision,
        purpose=submission.purpose,
        archive_sha256=sha256,
        idempotency_key=submission.idempotency_key,
        request_sha256=submission.request_sha256,
        version=__version__,
        checks=list(plan.checks),
        profile=plan.profile,
        budget_seconds=plan.budget_seconds,
        seed=plan.seed,
        status="queued",
    )
    with engine.begin() as connection:
        archive = insert(archives).values(sha256=sha256, content=submission.archive)
        connection.execute(archive.on_conflict_do_nothing())
        if not connection.scalar(run.on_conflict_do_nothing().returning(runs.c.id)):
            earlier = connection.execute(
                select(runs.c.id, runs.c.request_sha256).where(
                    runs.c.owner == submission.owner,
                    runs.c.idempotency_key == submission.idempotency_key,
                )
            ).one()
            if earlier.request_sha256 != submission.request_sha256:
                raise BadInput(
                    f"this Idempotency-Key was used for a different request, run {earlier.id}"
                )
            return UUID(str(earlier.id))
        places = [{"run_id": run_id, "position": at} for at in range(len(submission.variants))]
        rows = [
            place
            | {
                "implementation": variant.implementation,
                "variant": variant.name,
                "curve": variant.curve,
                "operation": variant.operation,
                "document": variant.to_json(),
            }
            for place, variant in zip(places, submission.variants, strict=True)
        ]
        connection.execute(insert(results), rows)
        connection.execute(insert(jobs), places)
        add_run_event(connection, run_id, "queued")
    return run_id
