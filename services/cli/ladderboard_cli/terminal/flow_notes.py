"""What the terminal says of `flow`."""

from collections.abc import Iterator

from ladderboard.report import FlowFinding, FlowResult, Place
from ladderboard.text import shorten
from ladderboard_cli.terminal.names import first_few
from ladderboard_cli.terminal.notes import Note, note, quoted
from ladderboard_dashboards import leak_formats
from ladderboard_dashboards.formats import counted

_LISTED = 4
_WITNESS_DIGITS = 20


def finding_note(finding: FlowFinding, verbose: bool) -> Note:
    evidence = _callers(finding, verbose)
    if finding.witness:
        values = [x if verbose else shorten(x, _WITNESS_DIGITS) for x in finding.witness]
        pair = " and ".join(values) if len(set(values)) > 1 else "two values that --verbose has"
        evidence.append(f"it differs for {finding.witness_of} = {pair}")
    elif finding.message:
        evidence.append("no witness: see the caveats")
    text = _at(f"secret {finding.kind}", finding)
    return Note(_key(finding.kind, finding), text, evidence, finding.kind, "finding")


def flow_findings(result: FlowResult, verbose: bool) -> Iterator[Note]:
    yield from (finding_note(finding, verbose) for finding in result.findings)
    if result.more_findings:
        yield note(f"flow stopped listing after these, and has {result.more_findings:,} more")


def flow_caveats(result: FlowResult, verbose: bool) -> Iterator[Note]:
    """Say what a verdict leaves out: what was not examined, and what the author has excused."""
    limit = None if verbose else _LISTED
    if result.taint.message:
        yield note(f"flow cannot clear all of the code: {result.taint.message}")
    for gap in (gap for gap in result.unexamined if gap.function or gap.file):
        yield note(f"not examined at {leak_formats.place(gap)}: {gap.reason}", series="place")
    for suspect in result.suspects:
        kind = f"unresolved {suspect.kind}"
        callers = _callers(suspect, verbose)
        yield Note(_key(kind, suspect), _at(kind, suspect), callers, series="unresolved line")
    for message in dict.fromkeys(filter(None, (finding.message for finding in result.findings))):
        yield Note(message, f"no witness: {message}", explains_evidence=True)
    for reason, findings in leak_formats.by_reason(result.accepted).items():
        places = [f"{found.kind} at {leak_formats.place(found)}" for found in findings]
        yield note(f"accepted: {reason}\n  " + first_few(places, limit, "\n  "))
    for place in result.declassified:
        text, callers = f"declassified at {leak_formats.place(place)}", _callers(place, verbose)
        yield Note(_key("declassified", place), text, callers, series="declassification")
    if result.verdict != "leak" and (paths := leak_formats.untaken_paths(result)):
        yield note(f"no call reached {first_few(list(map(leak_formats.lines, paths)), limit)}")
    yield from _advisories(result, verbose)


def _advisories(result: FlowResult, verbose: bool) -> Iterator[Note]:
    if verbose:
        for each in result.advisories:
            yield note(_at(f"advisory: {each.instruction} on a secret", each))
    elif instructions := sorted({each.instruction for each in result.advisories}):
        yield note(
            f"advisory: the processor's maker does not promise constant time for "
            f"{first_few(instructions, _LISTED)}, which a secret reaches on "
            f"{counted(len(result.advisories), 'line')}"
        )


def _key(kind: str, place: Place) -> tuple[object, ...]:
    """Builds inline and name functions differently, so a line says more."""
    return kind, place.file, place.line or place.function, place.source


def _at(what: str, place: Place) -> str:
    return f"{what} at {leak_formats.place(place)}{quoted(place.source)}"


def _callers(place: Place, verbose: bool) -> list[str]:
    callers = [frame for frame in place.stack if frame.file][1 : None if verbose else 2]
    return [f"called from {leak_formats.place(caller)}" for caller in callers]
