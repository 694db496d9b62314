import json
import socket

from tests.support.service import ladderboard
from tests.support.submissions import IMPLS, planted, write


def test_submit_gives_the_stored_report_and_the_document_of_run(service, tmp_path):
    arguments = [write(tmp_path, planted()), "--checks", "size", "--json"]
    result = ladderboard("submit", *arguments, "--wait", **service.environment)
    report = json.loads(result.stdout)
    assert result.returncode == 0 and "verify correct" in result.stderr
    assert report == service.run(report["id"])
    local = json.loads(ladderboard("run", *arguments, "--seed", report["seed"]).stdout)
    assert local["variants"] == report["variants"] and local.keys() < report.keys()


def test_the_whole_catalogue_is_accepted(idle):
    listed = json.loads(ladderboard("list", IMPLS, "--json").stdout)["variants"]
    result = ladderboard("submit", IMPLS, "--json", **idle.environment)
    assert result.returncode == 0, result.stderr
    run = json.loads(result.stdout)
    idle.admin.post(f"/api/v1/runs/{run['id']}/cancel")
    assert [each["name"] for each in run["variants"]] == [each["name"] for each in listed]


def test_exit_statuses(service, tmp_path):
    folder = write(tmp_path, planted(after="out[0] ^= 1"))

    def submit(**changes):
        return ladderboard("submit", folder, "--wait", **service.environment | changes)

    assert submit().returncode == 1
    for token in ("", "lb_wrong"):
        refused = submit(LADDERBOARD_TOKEN=token)
        assert refused.returncode == 2 and "LADDERBOARD_TOKEN" in refused.stderr
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        unreachable = submit(LADDERBOARD_URL=f"127.0.0.1:{deaf.getsockname()[1]}")
    assert unreachable.returncode == 3 and "cannot reach" in unreachable.stderr
