from playwright.sync_api import Page, expect

from tests.corpus.planted import planted_leak
from tests.dashboards.drawing import drawn
from tests.support.service import ladderboard
from tests.support.submissions import write


def test_a_runs_file_opens_with_no_network(page: Page, tmp_path) -> None:
    write(tmp_path / "code", planted_leak("table_index", name="</script>"))
    command = ("run", "code", "--checks=timing,flow", "--budget=2", "--html")
    refused = ladderboard(*command, "missing/run.html", cwd=tmp_path)
    assert refused.returncode == 2 and "--html: there is no folder missing" in refused.stderr
    assert ladderboard(*command, "run.html", cwd=tmp_path).returncode == 1

    page.context.set_offline(True)
    page.goto((tmp_path / "run.html").as_uri())
    expect(drawn(page.locator("#variant-0"), "t-curve")).to_contain_text("Measurements")
    expect(page.locator(".source mark").first).to_contain_text("sink = table[index];")
    expect(page.locator("#reproduce")).to_contain_text(
        "ladderboard run code --checks=verify,timing"
    )
    expect(page.locator("a:not([href^='#'])")).to_have_count(0)
