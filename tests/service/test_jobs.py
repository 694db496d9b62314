"""The queue, with the test in the part of the workers."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import inspect, text
from sqlalchemy.exc import DBAPIError

from ladderboard import store
from ladderboard.report import VerifyResult
from ladderboard.store import jobs, tables
from ladderboard.verdicts import with_results
from tests.support.submissions import planted

ENDED = -1  # a lease that is already over


@pytest.fixture(autouse=True)
def empty_queue(idle):
    for run in idle.admin.get("/api/v1/runs").json()["items"]:
        idle.admin.post(f"/api/v1/runs/{run['id']}/cancel")


def complete(engine, job, cases=1):
    variant, _ = jobs.instructions(engine, job)
    done = with_results(variant, {"verify": VerifyResult(verdict="correct", cases=cases)})
    return jobs.complete(engine, job, done, {"bench": b"samples"})


def test_many_workers_complete_each_job_once(idle):
    run_id = idle.submit(planted(variants=[{"name": str(n)} for n in range(30)]), checks="verify")

    def work(name):
        return [
            complete(idle.engine, job)
            for job in iter(lambda: jobs.claim(idle.engine, name, 60), None)
        ]

    with ThreadPoolExecutor(4) as pool:
        assert [done for each in pool.map(work, "abcd") for done in each] == [True] * 30
    assert idle.run(run_id)["status"] == "passed"


def test_only_an_ended_lease_is_reaped_and_the_old_attempt_cannot_write(idle):
    run_id = idle.submit(planted(), checks="verify")
    stale = jobs.claim(idle.engine, "a", 60)
    assert not jobs.reap(idle.engine)
    assert jobs.renew(idle.engine, stale, ENDED) and jobs.reap(idle.engine)
    current = jobs.claim(idle.engine, "b", 60)
    assert not jobs.renew(idle.engine, stale, 60) and not complete(idle.engine, stale, cases=1)
    assert complete(idle.engine, current, cases=2)
    assert idle.run(run_id)["variants"][0]["checks"]["verify"]["cases"] == 2


def test_three_lost_attempts_end_as_an_error_but_handing_back_is_free(idle):
    run_id = idle.submit(planted(), checks="verify")
    for _ in range(5):
        jobs.hand_back(idle.engine, jobs.claim(idle.engine, "a", 60))
    for attempt in (1, 2, 3):
        assert jobs.claim(idle.engine, "a", ENDED)
        assert jobs.reap(idle.engine) == (attempt < 3)
    run = idle.run(run_id)
    assert run["status"] == "error"
    assert "3 attempts failed" in run["variants"][0]["checks"]["verify"]["reason"]


def test_cancelling_keeps_finished_variants_and_refuses_late_results(idle):
    run_id = idle.submit(planted(variants=[{"name": "a"}, {"name": "b"}]), checks="verify")
    complete(idle.engine, jobs.claim(idle.engine, "a", 60))
    late = jobs.claim(idle.engine, "a", 60)
    run = idle.admin.post(f"/api/v1/runs/{run_id}/cancel").json()
    assert [each["checks"]["verify"]["status"] for each in run["variants"]] == ["done", "skipped"]
    assert not complete(idle.engine, late) and idle.run(run_id) == run


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE runs SET status = 'failed' WHERE id = :id",
        "UPDATE results SET document = '{}' WHERE run_id = :id",
        "DELETE FROM samples WHERE run_id = :id",
        "INSERT INTO samples VALUES (:id, 0, 'timing', '')",
    ],
)
def test_the_database_itself_keeps_a_finished_run(idle, change):
    run_id = idle.submit(planted(), checks="verify")
    complete(idle.engine, jobs.claim(idle.engine, "a", 60))
    with pytest.raises(DBAPIError, match="never changes"), idle.engine.begin() as connection:
        connection.execute(text(change), {"id": run_id})


def test_the_migrations_make_the_columns_that_queries_name(idle):
    store.migrate(idle.engine)
    schema = inspect(idle.engine)
    for name in {*schema.get_table_names(), *schema.get_view_names()} - {"alembic_version"}:
        columns = {column["name"] for column in schema.get_columns(name)}
        assert columns == set(getattr(tables, name).c.keys())
