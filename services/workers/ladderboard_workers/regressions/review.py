"""Holds a scheduled result against the schedule's past: raises alerts, and closes mended ones."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import pairwise
from typing import get_args
from uuid import UUID

import numpy as np
from sqlalchemy import Engine

from ladderboard.change_points import levels
from ladderboard.regressions import (
    growth,
    new_leaks,
    passes,
    same_binary,
    still_leaks,
    thresholds_of,
    verdict_of,
    worse,
)
from ladderboard.report import BenchResult, CheckName, Identity, VariantReport
from ladderboard.report.regressions import AlertKind, Blame
from ladderboard.service_settings import ServiceSettings
from ladderboard.store import alerts, reviews, runs, tasks
from ladderboard.store.reviews import Exhibit, Past, Watch
from ladderboard.submission.archive import unpack
from ladderboard.submission.tree import Tree
from ladderboard.submission.variants import Variant, read_variants
from ladderboard_workers.errors import EvaluationError
from ladderboard_workers.evaluate import evaluate
from ladderboard_workers.host import Host
from ladderboard_workers.regressions.charges import Charge, against_code, against_setting
from ladderboard_workers.regressions.compare import slowdown
from ladderboard_workers.regressions.fetching import repository_of
from ladderboard_workers.regressions.inquiry import Inquiry, Revision, as_alerts, faults

_FATAL: set[AlertKind] = {"wrong", "broken"}
_SHOWN_BY: dict[str, tuple[CheckName, ...]] = {
    "larger": ("size",),
    "leak": ("timing", "flow", "power"),
}


def review(engine: Engine, task: tasks.Task, host: Host, settings: ServiceSettings) -> None:
    _Review(engine, task, host, settings).run()


class _Review:
    def __init__(
        self, engine: Engine, task: tasks.Task, host: Host, settings: ServiceSettings
    ) -> None:
        assert task.result
        self._engine, self._task, self._host = engine, task, host
        schedule, self._plan = tasks.instructions(engine, task)
        self._past: Callable[[int], Past] = partial(reviews.read_past, engine)
        self._head = self._past(task.result)
        self._identity, definition = self._head.report.identity, schedule.definition
        self._limits = thresholds_of(self._revision(self._head).variant, *definition.limits())
        repository = partial(repository_of, schedule, settings)
        self._inquiry = Inquiry(
            self._identity, definition, self._plan, host, self._limits, repository
        )
        self._baseline, self._examined = reviews.read_watch(engine, task)
        self._undecided = False
        self._held: set[AlertKind] = set()
        self._known_leaks: set[str] = set()

    def run(self) -> None:
        head, before = self._head, self._past(self._baseline) if self._baseline else None
        standing = alerts.standing(self._engine, self._task.lane, self._identity)
        own = [each for each in standing if each.finding.cause in get_args(Blame)]
        lasting = [each for each in own if not self._is_mended(each, before)]
        # Code that stays wrong is one fault, and keeps its baseline until it is right again.
        self._held = {x.finding.kind for x in lasting if x.finding.kind in _FATAL and not x.signs}
        self._known_leaks = {sign for each in lasting for sign in each.signs}
        charges = list(self._since(before) if before else self._at_first())
        if any(each.finding.kind == "slower" for each in charges):
            self._examined = head.id
        elif passes(head.report):
            charges += self._in_history()
        with tasks.holding(self._engine, self._task) as connection:
            alerts.mend(connection, [each.id for each in own if each not in lasting])
            for charge in charges:
                alerts.raise_alert(
                    connection,
                    self._task.lane,
                    charge.filed(connection, self._task, self._plan, head),
                )
            # What is undecided is tried again, against the same baseline, after the next run.
            moves_on = passes(head.report) and not self._undecided
            watch = Watch(head.id if moves_on else self._baseline, self._examined)
            reviews.write_watch(connection, self._task, watch)
            tasks.end(connection, self._task)

    def _at_first(self) -> Iterator[Charge]:
        for kind, reason in self._suspicions(None).items():
            yield against_setting(kind, reason, "first-run", None, self._head.report)

    def _since(self, before: Past) -> Iterator[Charge]:
        head, suspected = self._head, self._suspicions(before.report)
        old, new = self._revision(before), self._revision(head)
        checks = [name for kind in suspected for name in _SHOWN_BY.get(kind, ())]
        if _FATAL & suspected.keys() and "being measured" in str(suspected):
            checks = list(self._plan.checks)
        if passes(head.report) and "bench" in self._plan.checks and self._has_changed(before):
            checks.append("bench")
        if not (suspected or checks):
            return
        # Both are built here and now, so a difference between them is the code's.
        proof = self._inquiry.compare(old, new, checks)
        comparison = proof.compared.comparison
        if comparison.error or not (verdict_of(comparison.old) and verdict_of(comparison.new)):
            raise EvaluationError(comparison.error or "one of the two could not be verified")
        self._undecided = comparison.ratio is not None and comparison.verdict == "inconclusive"
        assert comparison.old and comparison.new
        by_code = faults(comparison) if passes(comparison.old) and not old.is_like(new) else {}
        for kind in by_code.keys() - self._held:
            yield from map(partial(against_code, kind), self._inquiry.blame(kind, proof))
        # And a difference between the old code then and now is the compiler's, or the like.
        cause = _cause(before.report, head.report)
        again = Exhibit(old.archive, old.commit, comparison.old, proof.compared.old_samples)
        for kind, reason in _kinds(before.report, comparison.old, self._limits.size).items():
            if kind in suspected and (kind != "larger" or cause != "processor"):
                yield against_setting(kind, reason, cause, before, again)
                by_code[kind] = reason
        # A fault that does not come again is still a wrong answer that was seen.
        for kind in _FATAL & suspected.keys() - by_code.keys():
            yield against_setting(kind, suspected[kind], "unchanged", before, head.report)

    def _in_history(self) -> Iterator[Charge]:
        """Slowdowns that no single step shows: a new compiler's, and slow drift."""
        testbed = self._head.report.testbed
        figures = reviews.quiet_figures(
            self._engine, self._task, self._identity, testbed.id if testbed else "", self._examined
        )
        for (result, old), (later, new) in pairwise(figures):
            if old.compiler != new.compiler:
                assert old.ci95 and new.ci95
                if self._exceeds(new.ci95, old.ci95):
                    yield from self._by_compiler(self._past(result), later)
                else:
                    self._examined = later
                return
        parts = levels(cycles := [point.cycles or 1 for _, point in figures])
        if len(parts) > 1:
            lowest = min(parts, key=lambda part: np.median(cycles[part]))
            rise = np.median(cycles[parts[-1]]) / np.median(cycles[lowest])
            if rise > 1 + self._limits.cycles / 100:
                yield from self._by_drift(self._past(figures[lowest.start][0]))

    def _by_compiler(self, then: Past, later: int) -> Iterator[Charge]:
        """The old binary is gone, so the old code's figure is held against a new one of it."""
        old = self._revision(then)
        now, samples = evaluate(
            old.variant, replace(self._plan, checks=("verify", "bench")), self._host
        )
        bench, earlier = now.checks.bench, then.report.checks.bench
        if not (isinstance(bench, BenchResult) and isinstance(earlier, BenchResult)) or bench.noisy:
            return
        self._examined = later
        if self._exceeds(bench.ci95, earlier.ci95):
            ci95 = (bench.ci95[0] / earlier.ci95[1], bench.ci95[1] / earlier.ci95[0])
            ratio = bench.cycles / earlier.cycles
            again = Exhibit(old.archive, old.commit, now, samples)
            charge = against_setting("slower", slowdown(ratio, ci95), "compiler", then, again)
            yield charge.with_ratio(ratio, ci95)

    def _by_drift(self, anchor: Past) -> Iterator[Charge]:
        old, new = self._revision(anchor), self._revision(self._head)
        if not old.is_like(new):
            proof = self._inquiry.compare(old, new, ["bench"])
            if proof.compared.comparison.verdict == "inconclusive":
                return
            if proof.compared.comparison.verdict == "slower":
                yield from map(
                    partial(against_code, "slower"), self._inquiry.blame("slower", proof)
                )
        self._examined = self._head.id

    def _is_mended(self, alert: alerts.Standing, before: Past | None) -> bool:
        kind, now = alert.finding.kind, self._head.report
        if kind == "broken":
            return verdict_of(now) != "build-failed"
        if not passes(now):
            return False
        if kind == "leak":
            # A test that misses a leak once has not seen it mended.
            is_other = not (before and same_binary(before.report, now))
            return is_other and not still_leaks(now, alert.signs)
        if not alert.reference:
            return True
        good = self._past(alert.reference)
        if kind == "wrong":
            return "wrong" not in worse(good.report, now, self._limits.size)
        if kind == "larger":
            measured = getattr(now.checks.size, "status", None) == "done"
            return measured and not list(growth(good.report, now, self._limits.size))
        if alert.finding.cause == "compiler":
            then, bench = good.report.checks.bench, now.checks.bench
            if not (isinstance(then, BenchResult) and isinstance(bench, BenchResult)):
                return False
            limit = then.cycles * (1 + self._limits.cycles / 100)
            return good.report.testbed == now.testbed and not bench.noisy and bench.cycles <= limit
        if before and not self._has_changed(before):
            return False
        proof = self._inquiry.compare(self._revision(good), self._revision(self._head), ["bench"])
        return proof.compared.comparison.verdict in ("same", "faster")

    def _suspicions(self, before: VariantReport | None) -> dict[AlertKind, str]:
        found = _kinds(before, self._head.report, self._limits.size)
        if new_leaks(before, self._head.report).keys() <= self._known_leaks:
            found.pop("leak", None)
        return {x: why for x, why in found.items() if x not in self._held}

    def _has_changed(self, before: Past) -> bool:
        alike = self._revision(before).is_like(self._revision(self._head))
        return not (alike or same_binary(before.report, self._head.report))

    def _exceeds(self, new: tuple[float, float], old: tuple[float, float]) -> bool:
        return new[0] > old[1] * (1 + self._limits.cycles / 100)

    def _revision(self, past: Past) -> Revision:
        tree, variants = _sources(self._engine, past.run_id)
        return Revision(past.revision, tree, variants[past.report.identity])


def _kinds(old: VariantReport | None, new: VariantReport, size: float) -> dict[AlertKind, str]:
    return as_alerts(worse(old, new, size), new)


def _cause(then: VariantReport, now: VariantReport) -> Blame:
    compilers = {each.build and each.build.compiler for each in (then, now)}
    return (
        "compiler"
        if len(compilers) > 1
        else "processor"
        if then.testbed != now.testbed
        else "unchanged"
    )


@lru_cache(maxsize=4)
def _sources(engine: Engine, run_id: UUID) -> tuple[Tree, dict[Identity, Variant]]:
    tree = unpack(runs.archive_of(engine, run_id))
    return tree, {each.identity: each for each in read_variants(tree)}
