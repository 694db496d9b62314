"""ladderboard compare"""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ladderboard import __version__
from ladderboard.errors import BadInput
from ladderboard.plan import make_plan
from ladderboard.regressions import CYCLES_PERCENT, SIZE_PERCENT, thresholds_of
from ladderboard.report import Identity
from ladderboard.report.comparison import ComparisonReport
from ladderboard.report.regressions import Limits
from ladderboard.submission.folders import gather_laid_over, gather_parts
from ladderboard.submission.overrides import Overrides
from ladderboard.submission.variants import Variant, select
from ladderboard_cli import options
from ladderboard_cli.commands.common import confirm_known_answers, load, load_parts, prepare_host
from ladderboard_cli.output import print_json, progress_lines


def _file(what: str) -> Any:
    return Option(metavar="FILE", help=f"Write {what}.")


def compare(
    old: Annotated[Path, Argument(metavar="OLD", help="A folder or an archive.")],
    new: Annotated[Path, Argument(metavar="NEW", help="The same, after the change.")],
    variant: options.Variants = None,
    curve: options.Curves = None,
    matrix: options.Matrix = False,
    compiler: options.Compiler = None,
    flags: options.Flags = None,
    target: options.Target = None,
    checks: options.Checks = None,
    profile: options.Profile = "standard",
    budget: options.Budget = None,
    seed: options.Seed = None,
    threshold: Annotated[
        float, Option(metavar="PERCENT", help="More cycles than this is `slower`.")
    ] = CYCLES_PERCENT,
    size_threshold: Annotated[
        float, Option(metavar="PERCENT", help="More growth than this is `larger`.")
    ] = SIZE_PERCENT,
    accept: Annotated[
        list[str] | None,
        Option(
            metavar="NAME[:KIND]",
            help="Let this variant's regression pass. KIND is slower, larger, leak, wrong, "
            "inconclusive or missing. Repeatable.",
        ),
    ] = None,
    overlay: Annotated[
        Path | None, Option(metavar="DIR", help="A manifest and wrapper for a folder with none.")
    ] = None,
    markdown: options.Markdown = None,
    junit: options.Junit = None,
    sarif: options.Sarif = None,
    flame_graph: Annotated[Path | None, _file("differential flame graphs, as SVG")] = None,
    bencher: Annotated[Path | None, _file("Bencher's JSON")] = None,
    github_benchmark: Annotated[Path | None, _file("github-action-benchmark's JSON")] = None,
    strict: options.Strict = False,
    verbose: options.Verbose = False,
    as_json: options.Json = False,
) -> None:
    """Hold NEW against OLD on this machine, and exit with 1 if anything got worse."""
    from ladderboard_cli import gate
    from ladderboard_cli.exports import Export, roots_of, writers
    from ladderboard_cli.terminal.comparison import print_comparison
    from ladderboard_workers.regressions.compare import compare as compare_variant
    from ladderboard_workers.regressions.gate import Gate

    plan, limits = (
        make_plan(checks or [], profile, budget, seed),
        _limits(threshold, size_threshold),
    )
    overrides = Overrides(compiler, flags, matrix, target)
    (before, _), (after, origin) = (_load(side, overlay, overrides) for side in (old, new))
    before = _in_cells_of(after, before)
    offered = [*after.values(), *before.values()]
    chosen = select(offered, variant or [], curve or [])
    acceptances = [gate.read_acceptance(text, [*after, *before]) for text in accept or []]
    identities = list(dict.fromkeys(candidate.identity for candidate in chosen))
    confirm_known_answers(chosen, [])
    files = writers.choose(
        markdown=markdown,
        junit=junit,
        sarif=sarif,
        flame_graph=flame_graph,
        bencher=bencher,
        github_benchmark=github_benchmark,
    )
    host, shared, entries = prepare_host(), Gate(), []
    with progress_lines(sum(identity in after for identity in identities)) as lines:
        for identity in identities:
            thresholds = thresholds_of(after.get(identity) or before[identity], limits, {})
            entry, *_ = compare_variant(
                before.get(identity),
                after.get(identity),
                plan,
                host,
                thresholds,
                gate=shared,
                on_progress=lambda so_far: lines.show(so_far.progress()),
            )
            entries.append(gate.with_accepted(entry, acceptances))
            if entry.new:
                lines.show(entry.new.progress())
    report = ComparisonReport(
        status=gate.status_of(entries),
        version=__version__,
        seed=plan.seed,
        variants=entries,
    )
    status = gate.exit_status(report, strict=strict)
    roots = roots_of(after.values(), origin, new)
    writers.write(files, Export("compare", report, roots, status, strict))
    if as_json:
        print_json(report.to_json())
    else:
        print_comparison(report, status, verbose=verbose)
    raise typer.Exit(status)


def _limits(cycles: float, size: float) -> Limits:
    if not (0 <= cycles <= 1000 and 0 <= size <= 1000):
        raise BadInput("threshold: give a percentage from 0 to 1000")
    return Limits(cycles=cycles, size=size)


def _load(
    path: Path, overlay: Path | None, overrides: Overrides
) -> tuple[dict[Identity, Variant], str]:
    if overlay:
        loaded = load(gather_laid_over(path, overlay), overrides)
    else:
        loaded = load_parts(gather_parts([path]), overrides)
    return {variant.identity: variant for variant in loaded.variants}, loaded.origin


def _in_cells_of(
    new: dict[Identity, Variant], old: dict[Identity, Variant]
) -> dict[Identity, Variant]:
    """Where only the new revision has a matrix, the old one is built in the same cells."""
    paired = dict(old)
    for identity, variant in new.items():
        plain = identity._replace(variant=variant.matrix_of or "")
        if variant.cell and plain in old and plain not in new:
            paired.pop(plain, None)
            paired.setdefault(identity, old[plain].in_cell(variant.cell))
    return paired
