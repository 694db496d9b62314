"""ladderboard accept"""

import posixpath
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Annotated, Any

import tomli_w
import typer
from typer import Argument, Option

from ladderboard.errors import BadInput
from ladderboard.exit_status import ExitStatus
from ladderboard.plan import make_plan
from ladderboard.report import FlowFinding, FlowResult
from ladderboard.submission.folders import gather
from ladderboard.submission.manifest import MANIFEST, read_manifest
from ladderboard.submission.overrides import Overrides
from ladderboard.submission.variants import select
from ladderboard.text import decode, printable
from ladderboard_cli import options
from ladderboard_cli.commands.common import load, prepare_host
from ladderboard_cli.output import progress_lines, say

Place = tuple[tuple[str, str], ...]
"""The keys of an entry that say which finding it is."""

_COMMENT = re.compile(r"\s*(//.*|/\*((?!\*/).)*(\*/)?)$")


def accept(
    path: Annotated[Path, Argument(help="A folder or a manifest.")],
    reason: Annotated[str, Option(metavar="TEXT", help="Why these findings may stay.")],
    only: Annotated[
        list[str] | None,
        Option(metavar="PLACE", help="Only in this function, file or FILE:LINE. Repeatable."),
    ] = None,
    variant: options.Variants = None,
    curve: options.Curves = None,
    matrix: options.Matrix = False,
    compiler: options.Compiler = None,
    flags: options.Flags = None,
    profile: options.Profile = "standard",
) -> None:
    """Run flow, and add an [[accepted]] entry to the manifest for each of its findings."""
    from ladderboard_workers.evaluate import evaluate

    if not reason.strip() or (path.is_file() and path.name != MANIFEST):
        raise BadInput(f"give a reason, and a folder or its {MANIFEST}, which is written to")
    plan, (tree, origin) = make_plan(["flow"], profile), gather([path])
    offered = load((tree, origin), Overrides(compiler, flags, matrix)).variants
    chosen, host = select(offered, variant or [], curve or []), prepare_host()
    lines_of: dict[str, Counter[Place]] = defaultdict(Counter)
    status, offered_places = ExitStatus.PASSED, set[str]()
    with progress_lines(len(chosen)) as progress:
        for built in chosen:
            report, _ = evaluate(built, plan, host)
            progress.show(report.progress())
            if isinstance(flow := report.checks.flow, FlowResult):
                manifest = posixpath.normpath(f"{built.root}/{built.folder}/{MANIFEST}")
                findings = [*flow.findings, *flow.suspects]
                lines_of[manifest] |= _places(findings, only)
                offered_places |= {found.function or found.file or "" for found in findings}
            elif not (flow and flow.applies is False):
                say(f"{report.identity} was not examined; `ladderboard run` says why", "yellow")
                status = ExitStatus.NOT_EVALUATED
    for manifest, places in lines_of.items():
        entries = [dict(keys, max_lines=count, reason=reason) for keys, count in places.items()]
        if entries:
            _append(Path(origin, manifest), tree[manifest], entries)
    if not any(lines_of.values()):
        print("There is no finding to accept" + (f" in {', '.join(only)}" if only else ""))
        if others := sorted(offered_places - {""}):
            print(printable(f"The findings that are not accepted yet are in {', '.join(others)}"))
    raise typer.Exit(status)


def _places(findings: list[FlowFinding], only: list[str] | None) -> Counter[Place]:
    """Count the lines that each entry would match. An entry's text may be part of a longer line."""
    keyed = [(_keys_of(finding), finding) for finding in findings]
    counts: Counter[Place] = Counter()
    for keys, finding in keyed:
        names = (finding.function, finding.file, f"{finding.file}:{finding.line}")
        if ("function" in keys or "file" in keys) and (not only or not set(only).isdisjoint(names)):
            counts[tuple(keys.items())] = len(
                {
                    line
                    for theirs, other in keyed
                    if theirs | {"source": ""} == keys | {"source": ""}
                    and "".join(keys.get("source", "").split())
                    in "".join((other.source or "").split())
                    for line in other.lines
                }
            )
    return counts


def _keys_of(finding: FlowFinding) -> dict[str, str]:
    source = _COMMENT.sub("", finding.source or "")
    keys = {
        "function": finding.function,
        "file": finding.file,
        "kind": finding.kind,
        "source": source,
    }
    return {key: value for key, value in keys.items() if value}


def _append(file: Path, content: bytes, entries: list[dict[str, Any]]) -> None:
    """Add to the end of the text, so that the author's comments and layout stay."""
    text = decode(content, str(file))
    added = "".join(f"\n[[accepted]]\n{tomli_w.dumps(entry)}" for entry in entries)
    whole = text.replace("\r\n", "\n").rstrip("\n") + "\n" + added
    try:
        read_manifest(whole.encode(), str(file))
    except BadInput as error:
        raise BadInput(f"{error}\nSo these entries were not written:\n{added}") from error
    file.write_text(whole, encoding="utf-8", newline="\r\n" if b"\r\n" in content else "\n")
    print(printable(f"Added to {file}:\n{added}"))
