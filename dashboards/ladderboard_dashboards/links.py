"""The addresses that pages link to."""

from urllib.parse import quote, urlencode


def leaderboard(**filters: str | None) -> str:
    return _with_query("/", **filters)


def runs(cursor: str | None = None) -> str:
    return _with_query("/runs", cursor=cursor)


def run(run_id: str) -> str:
    return f"/runs/{quote(run_id, safe='')}"


def variant(run_id: str, index: int) -> str:
    return f"{run(run_id)}#variant-{index}"


def report(run_id: str) -> str:
    return f"/api/v1{run(run_id)}"


def samples(run_id: str, index: int, check: str) -> str:
    return f"{report(run_id)}/variants/{index}/samples/{check}"


def waveform(run_id: str, index: int) -> str:
    return f"{report(run_id)}/variants/{index}/waveform"


def trace_report(analysis_id: str) -> str:
    return f"/api/v1/traces/{quote(analysis_id, safe='')}"


def _with_query(path: str, **values: str | None) -> str:
    query = urlencode({key: value for key, value in values.items() if value}, errors="replace")
    return f"{path}?{query}" if query else path
