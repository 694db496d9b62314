"""What `compare` prints."""

import shlex
from collections.abc import Iterator, Sequence

from rich.text import Text

from ladderboard.exit_status import ExitStatus, outcome_word
from ladderboard.regressions import leaks
from ladderboard.report import VariantReport
from ladderboard.report.comparison import Comparison, ComparisonReport
from ladderboard.submission.matrix import without_cell
from ladderboard.text import printable
from ladderboard_cli.exports import change, closing_remarks, full_name, remarks, was_compared
from ladderboard_cli.terminal.findings import caveats
from ladderboard_cli.terminal.flow_notes import finding_note
from ladderboard_cli.terminal.names import Names, grouped
from ladderboard_cli.terminal.notes import Note, NotePrinter, note
from ladderboard_cli.terminal.screen import Column, Row, Screen, coloured
from ladderboard_cli.terminal.summary import print_summary
from ladderboard_dashboards import accessors, formats

_LISTED_WAIVERS = 6
_COLUMNS = (
    Column("variant"),
    Column("old cycles", is_figure=True, is_optional=True),
    Column("new cycles", is_figure=True, is_optional=True),
    Column("change (95 %)", is_figure=True),
    Column("speed"),
)


def print_comparison(report: ComparisonReport, status: ExitStatus, *, verbose: bool) -> None:
    screen, entries = Screen(verbose=verbose), report.variants
    outcome = outcome_word(status, report.status)
    variants = {entry.identity: side for entry in entries if (side := entry.new or entry.old)}
    names = Names(list(variants.values()))
    screen.line(Text.assemble(coloured(outcome), f": {_why(report, outcome)}", style="bold"))
    for kind, having in grouped(entries, _regressions).items():
        who = names.of([variants[entry.identity] for entry in having])
        screen.line(Text.assemble((kind, "yellow" if "," in kind else "red"), f": {who}"), 2)
    if new := [entry.new for entry in entries if entry.new]:
        screen.line("After the change:")
        print_summary(screen, new, names)
    if known := [variants[entry.identity] for entry in entries if _leaks_as_before(entry)]:
        screen.line(f"no leak is new, so none is a regression: {names.of(known)}", 2)
    if any(not (entry.old and entry.new) or entry.new.checks.bench for entry in entries):
        screen.line()
        screen.table(_COLUMNS, [_row(x, names.of([variants[x.identity]])) for x in entries])

    by_identity = {entry.identity: entry for entry in entries}
    printer = NotePrinter(screen, names, in_full=True)
    printer.section(
        "Changes", list(variants.values()), lambda x: _notes(by_identity[x.identity], verbose)
    )
    printer.close_findings()
    printer.section("Caveats", new, lambda variant: caveats(variant, verbose))
    screen.line()
    screen.lines(closing_remarks(report))
    if waivers := _waivers(entries):
        screen.line("If this is intended, these options let it pass:")
        screen.lines(waivers if verbose else waivers[:_LISTED_WAIVERS], 2)
        if not verbose and (more := len(waivers[_LISTED_WAIVERS:])):
            screen.line(f"and {more:,} more: see --verbose", 2)
    is_empty = report.status == "error" and not any(map(was_compared, entries))
    nothing = ": nothing was compared" if is_empty else ""
    screen.line(coloured(outcome) + f"{nothing} (seed {report.seed})")


def _why(report: ComparisonReport, outcome: str) -> str:
    entries = report.variants
    if worse := sum(bool(entry.regressions or entry.failures) for entry in entries):
        return f"{worse:,} of {formats.counted(len(entries), 'variant')} got worse"
    if not (compared := sum(map(was_compared, entries))):
        return "nothing was compared"
    if outcome == "incomplete":
        return "a check gave no answer, which --strict does not accept"
    if outcome != "passed":
        return "not every check ran to its end"
    but = ", but for what --accept names" if any(entry.accepted for entry in entries) else ""
    return f"no regression in {formats.counted(compared, 'variant')}{but}"


def _leaks_as_before(entry: Comparison) -> bool:
    is_worse = entry.failures or "leak" in (*entry.regressions, *entry.accepted)
    return bool(entry.old and entry.new and leaks(entry.old) and leaks(entry.new) and not is_worse)


def _waivers(entries: Sequence[Comparison]) -> list[str]:
    """The `--accept` options for all regressions. One serves every cell of a matrix."""
    names = (
        f"{full_name(entry.model_copy(update={'name': without_cell(entry.name)}))}:{kind}"
        for entry in entries
        for kind in entry.regressions
    )
    return [f"--accept {shlex.quote(name)}" for name in dict.fromkeys(names)]


def _regressions(entry: Comparison) -> list[str]:
    return [*entry.regressions, *(f"{kind}, accepted" for kind in entry.accepted)]


def _row(entry: Comparison, name: str) -> Row:
    return {
        "variant": printable(name),
        "old cycles": _cycles(entry.old),
        "new cycles": _cycles(entry.new),
        "change (95 %)": change(entry),
        "speed": coloured(entry.verdict if entry.ratio else ""),
    }


def _cycles(variant: VariantReport | None) -> str:
    bench = accessors.bench(variant) if variant else None
    return formats.cycles(bench) + (" (noisy)" if bench.noisy else "") if bench else ""


def _notes(entry: Comparison, verbose: bool) -> Iterator[Note]:
    """Show the new findings with their lines, in place of the words that the exports have."""
    is_new_leak = "leak" in (*entry.regressions, *entry.accepted)
    shown = entry.findings if is_new_leak else []
    accepted = getattr(entry.new and entry.new.checks.flow, "accepted", ())
    said = {*map(str, shown), *(f"accepted {finding}: {finding.reason}" for finding in accepted)}
    for line in remarks(entry):
        label, _, reasons = line.partition(": ")
        if label.startswith("leak"):
            if others := [reason for reason in reasons.split("; ") if reason not in said]:
                yield note(f"{label}: {'; '.join(others)}")
        elif line not in said:
            yield note(line)
    yield from (finding_note(finding, verbose) for finding in shown)
