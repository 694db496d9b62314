"""Does every page and list stay quick as results pile up?

The results are filler, in a database that is thrown away: the catalogue's variants, with the
evidence of two real evaluations and figures drawn at random.
"""

import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from uuid import UUID

from sqlalchemy import text, update

from benchmarks.common import Figure
from ladderboard.report import AreaResult, Testbed, VariantReport
from ladderboard.store import progress, runs
from ladderboard.store.tables import jobs, samples
from ladderboard.submission.folders import gather
from ladderboard.verdicts import with_results
from ladderboard_workers.targets.rtl.build import TESTBED as RTL_TESTBED
from tests.support.service import Served
from tests.support.submissions import IMPLS, catalogue, evaluated

SIZES = (100_000, 1_000_000)
MAX_MS = 300
REQUESTS = 7
TESTBEDS = [Testbed(id=name, cpu=name, counter="calibrated") for name in ("first", "second")]

# Copies of the run :model, with its first :width variants. The triggers are off, so these
# results never count as latest; the runs that follow them are stored as a worker's are.
_COPY = """
WITH copies AS (
    INSERT INTO runs (
        id, owner, private, branch, purpose, archive_sha256, request_sha256, version, checks,
        profile, budget_seconds, seed, status, started_at, finished_at
    )
    SELECT gen_random_uuid(), owner, private, branch, purpose, archive_sha256, request_sha256,
        version, checks, profile, budget_seconds, seed, status, now(), now()
    FROM runs, generate_series(1, :count) WHERE id = :model RETURNING id
), model AS MATERIALIZED (
    SELECT * FROM results WHERE run_id = :model AND position < :width
), stored AS (
    INSERT INTO results (
        run_id, position, implementation, variant, curve, primitive, operation, testbed, document,
        finished_at
    )
    SELECT copies.id, position, implementation, variant, curve, primitive, operation, testbed,
        document, now()
    FROM copies, model RETURNING id, run_id, position
), summarised AS (
    INSERT INTO summaries
    SELECT stored.id, summary FROM stored JOIN model USING (position)
        JOIN summaries ON summaries.id = model.id
)
INSERT INTO jobs (run_id, position, owner, needs, state)
SELECT run_id, position, 'admin', '{}', 'closed' FROM stored
"""


def at_scale() -> Iterator[Figure]:
    """Half of the results are in runs of the whole catalogue, and half in runs of five variants."""
    medians: list[dict[str, float]] = []
    with tempfile.TemporaryDirectory() as folder, Served(Path(folder), workers=0) as service:
        filler = _Filler(service)
        model = filler.store_run(TESTBEDS[0])
        for size in SIZES:
            filler.copy(model, size)
            old, new = (filler.store_run(testbed) for testbed in TESTBEDS)
            with service.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as each:
                each.execute(text("VACUUM ANALYZE"))
                each.execute(text("CHECKPOINT"))
            addresses = _addresses(old, new, filler.leaky_position)
            times = {name: _milliseconds(service, path) for name, path in addresses.items()}
            medians.append({name: statistics.median(each) for name, each in times.items()})
            slowest = max(times, key=lambda name: max(times[name]))
            yield Figure(
                f"with {filler.count():,} results, of {filler.width} variants on two testbeds, the "
                f"slowest median is {max(medians[-1].values()):.0f} ms; the slowest single request "
                f"is for {slowest}, at {max(times[slowest]):.0f} ms",
                max(medians[-1].values()) < MAX_MS,
            )
    for name, few in medians[0].items():
        many = medians[-1][name]
        yield Figure(f"{name}: {few:.0f} ms, then {many:.0f} ms", many < MAX_MS)


class _Filler:
    def __init__(self, service: Served) -> None:
        self._service, self._tree = service, gather([IMPLS])[0]
        checks = "bench,size,timing,flow"
        self._clean = evaluated(catalogue("c/koblitz-regular", "w5"), checks)[0]
        self._leaky, self._samples = evaluated(catalogue("c/window-tnaf"), f"{checks},power")
        self.width = self.leaky_position = 0

    def store_run(self, testbed: Testbed) -> UUID:
        run_id = UUID(self._service.submit(self._tree))
        with self._service.engine.begin() as connection:
            variants = runs.variants_of(connection, run_id)
            self.width = len(variants)
            self.leaky_position = [each.title for each in variants].index(self._leaky.title)
            for position, variant in enumerate(variants):
                progress.write_variant(connection, run_id, position, self._filled(variant, testbed))
            place = {"run_id": run_id, "position": self.leaky_position, "check_name": "power"}
            connection.execute(samples.insert().values(**place, content=self._samples["power"]))
            connection.execute(update(jobs).where(jobs.c.run_id == run_id).values(state="closed"))
            progress.finish_run_if_done(connection, run_id)
        return run_id

    def copy(self, model: UUID, total: int) -> None:
        half = (total - self.count()) // 2
        with self._service.engine.begin() as connection:
            connection.execute(text("SET LOCAL session_replication_role = replica"))
            for width in (self.width, 5):
                values = {"model": model, "width": width, "count": half // width + 1}
                connection.execute(text(_COPY), values)

    def count(self) -> int:
        with self._service.engine.connect() as connection:
            return int(connection.scalar(text("SELECT count(*) FROM results")))

    def _filled(self, variant: VariantReport, testbed: Testbed) -> VariantReport:
        like = self._clean if variant.claims and not variant.known_refuted else self._leaky
        results, cycles = like.checks.requested(), 10 ** random.uniform(4, 7)
        figures = {"cycles": cycles, "ci95": (0.99 * cycles, 1.01 * cycles)}
        results["bench"] = results["bench"].model_copy(update=figures)
        size = {"code_bytes": random.randrange(2000, 40_000)}
        results["size"] = results["size"].model_copy(update=size)
        if variant.kind == "rtl":
            gates, testbed = size["code_bytes"], RTL_TESTBED
            results["size"] = AreaResult(gate_equivalents=gates, flip_flops=1, memory_bits=0)
            results["bench"] = results["bench"].model_copy(update={"min": 1, "max": 2})
        if variant.title != self._leaky.title:
            results.pop("power", None)
        done = with_results(variant, results)
        return done.model_copy(update={"testbed": testbed, "build": like.build})


def _addresses(old: UUID, new: UUID, leaky: int) -> dict[str, str]:
    variant = "implementation=window-tnaf&curve=k283"
    return {
        "overview": "/",
        "leaderboard": "/leaderboard",
        "leaderboard, filtered": "/leaderboard?curve=k283&verdict=clean&sort=size",
        "leaderboard as CSV": "/leaderboard?export=leaderboard.csv",
        "compare, choosing": "/compare",
        "compare variants": f"/compare?variant={old}:0&variant={new}:0&variant={new}:1",
        "compare runs of the catalogue": f"/compare?run={old}&run={new}",
        "compare testbeds": "/compare?testbed=first&testbed=second",
        "trade-offs": "/trade-offs",
        "papers": "/papers",
        "variant, with source and traces": f"/runs/{old}/variants/{leaky}",
        "variant, with the longest history": f"/runs/{old}/variants/0",
        "variant, on a new testbed": f"/runs/{new}/variants/0",
        "run of the catalogue": f"/runs/{new}",
        "runs": "/runs",
        "runs, of a rare kind": "/runs?status=cancelled",
        "submit": "/submit",
        "badge": f"/badge.svg?{variant}",
        "GET /runs": "/api/v1/runs",
        "GET /results": "/api/v1/results",
        "GET /results as CSV": "/api/v1/results?format=csv",
        "GET /history": f"/api/v1/history?{variant}&testbed=first",
        "GET /metrics": "/metrics",
    }


def _milliseconds(service: Served, path: str) -> list[float]:
    times = []
    for _ in range(REQUESTS):
        start = time.perf_counter()
        service.visitor.get(path).raise_for_status()
        times.append(1000 * (time.perf_counter() - start))
    return times
