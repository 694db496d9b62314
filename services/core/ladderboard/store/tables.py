"""The columns that queries name. The migrations alone define the schema."""

from typing import Any

from sqlalchemy import JSON, TableClause, Text, column, table
from sqlalchemy.dialects.postgresql import ARRAY, JSONB
from sqlalchemy.types import TypeEngine


def _table(name: str, plain: str, **typed: TypeEngine[Any]) -> TableClause:
    return table(name, *map(column, plain.split()), *(column(*each) for each in typed.items()))


owners = _table("owners", "name")
implementations = _table("implementations", "name owner")
tokens = _table("tokens", "id number owner role sha256 created_at revoked_at")
archives = _table("archives", "sha256 content")
runs = _table(
    "runs",
    "id number owner private branch revision purpose archive_sha256 idempotency_key request_sha256 "
    "version profile budget_seconds rtl_budget_seconds seed board status "
    "schedule_id reason submitted_at started_at finished_at",
    checks=ARRAY(Text),
)
results = _table(
    "results",
    "id run_id position implementation variant curve primitive operation testbed finished_at",
    document=JSON(),
)
samples = _table("samples", "run_id position check_name content")
events = _table("events", "id run_id kind", data=JSON())
pins = _table("pins", "run_id")
jobs = _table(
    "jobs",
    "id run_id position owner testbed state attempt failures worker "
    "queued_at claimed_at lease_ends_at pinned_until",
    needs=JSONB(),
    checks=ARRAY(Text),
)
schedules = _table(
    "schedules",
    "id number owner private webhook_secret next_at created_at",
    definition=JSON(),
    trusted=ARRAY(Text),
)
firings = _table("firings", "run_id schedule_id lane due_at trouble settled")
watches = _table("watches", "id schedule_id lane identity baseline examined smallest undecided")
tasks = _table(
    "tasks",
    "id run_id watch result testbed attempt failures worker queued_at lease_ends_at",
    needs=JSONB(),
)
alerts = _table(
    "alerts",
    "id number schedule_id owner private lane identity key kind cause "
    "implementation variant curve primitive operation "
    "reference fault state holds reason raised_at closed_at",
    document=JSON(),
    signs=ARRAY(Text),
)
deliveries = _table("deliveries", "id number schedule_id body attempts next_at problem")
noisy_results = _table("noisy_results", "result")
workers = _table("workers", "id started_at seen_at live_until", document=JSON())
latest = _table(
    "latest",
    "slot id owner private branch implementation variant curve primitive operation testbed "
    "finished_at replaced",
)
summaries = _table("summaries", "id summary")
latest_results = _table(
    "latest_results",
    "id run_id position owner private branch revision profile "
    "implementation variant curve primitive operation testbed finished_at",
    document=JSON(),
)
_FIGURES = (
    "id run_id position owner branch revision purpose finished_at "
    "implementation variant curve primitive operation testbed kind threads coordinates compiler "
    "verify failed_edge_cases cycles ci95_low ci95_high noisy code_bytes stack_bytes "
    "gate_equivalents timing max_t detectable_cycles flow power claims"
)
figures, latest_figures = _table("figures", _FIGURES), _table("latest_figures", _FIGURES)
trace_analyses = _table("trace_analyses", "id number owner private submitted_at", document=JSON())
