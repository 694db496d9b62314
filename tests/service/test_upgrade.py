"""What an earlier release stored opens whole.

Each folder `format-N` has the dump of a database of that format, with one finished run and one
queued, and the report that its release gave of the finished one.
"""

import io
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

from ladderboard.submission.archive import unpack
from ladderboard_cli.local_service.postgres import find_postgres
from tests.support.service import Served

FORMATS = sorted(Path(__file__).parent.glob("format-*"))


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_its_runs_are_unchanged_and_its_queue_is_served(folder, idle, tmp_path):
    url, name = idle.environment["LADDERBOARD_DATABASE_URL"], folder.name.replace("-", "_")
    old, psql = url.replace("/postgres?", f"/{name}?"), find_postgres() / "psql"
    subprocess.run([psql, "-qc", f"CREATE DATABASE {name}", url], check=True)
    subprocess.run(
        [psql, "-q1", "-vON_ERROR_STOP=1", "-f", folder / "database.sql", old], check=True
    )
    report = json.loads((folder / "run.json").read_text())
    with Served(tmp_path, LADDERBOARD_DATABASE_URL=old) as service:
        get, run = service.visitor.get, f"/api/v1/runs/{report['id']}"
        assert get(run).json() == report
        assert "ladderboard.toml" in unpack(get(f"{run}/archive").content)
        assert len(np.load(io.BytesIO(get(f"{run}/variants/0/samples/bench").content))["cycles"])
        assert "example/default" in get(f"/runs/{report['id']}").text
        queued, _ = get("/api/v1/runs").json()["items"]
        assert service.finished(queued["id"])["status"] == "passed"
