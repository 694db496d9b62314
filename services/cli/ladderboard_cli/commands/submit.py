"""ladderboard submit"""

import os
from typing import Annotated

from typer import Option

from ladderboard.errors import BadInput
from ladderboard.plan import make_plan
from ladderboard.submission.archive import pack
from ladderboard_cli import options
from ladderboard_cli.commands.common import conclude, confirm_known_answers, load
from ladderboard_cli.output import print_json, progress_lines, say

DEFAULT_URL = "http://127.0.0.1:8000"


def submit(
    paths: options.Paths,
    wait: Annotated[bool, Option("--wait", help="Follow the run, and print its report.")] = False,
    variant: options.Variants = None,
    curve: options.Curves = None,
    checks: options.Checks = None,
    profile: options.Profile = "standard",
    budget: options.Budget = None,
    branch: Annotated[str, Option(help="The leaderboard shows main.")] = "main",
    revision: Annotated[str | None, Option(help="A commit id, to keep with the run.")] = None,
    private: Annotated[
        bool, Option("--private", help="Hide the run from all but its owner and admins.")
    ] = False,
    strict: options.Strict = False,
    as_json: options.Json = False,
) -> None:
    """Pack the paths and submit them to LADDERBOARD_URL, with LADDERBOARD_TOKEN."""
    from ladderboard_cli.client import Client

    plan = make_plan(checks or [], profile, budget)
    tree, variants = load(paths, variant, curve)
    confirm_known_answers(variants, [])
    if not (token := os.environ.get("LADDERBOARD_TOKEN", "").strip()):
        raise BadInput("set LADDERBOARD_TOKEN; `ladderboard serve` writes one to DIR/admin-token")
    client = Client(os.environ.get("LADDERBOARD_URL", "").strip() or DEFAULT_URL, token)
    fields = {
        "variant": variant,
        "curve": curve,
        "checks": ",".join(plan.checks),
        "profile": plan.profile,
        "budget": budget,
        "branch": branch,
        "revision": revision,
        "private": private,
    }
    run = client.submit(pack(tree), fields)
    say(f"Submitted: {client.url}/runs/{run.id}")
    if wait:
        with progress_lines(len(run.variants)) as lines:
            run = client.wait(run, lines.show)
        conclude(run, as_json=as_json, strict=strict)
    elif as_json:
        print_json(run.to_json())
    else:
        print(run.id)
