"""The start and the end that `run`, `list` and `submit` share."""

from pathlib import Path
from typing import NoReturn

import typer

from ladderboard.known_answers import KnownAnswer, supplied_cases
from ladderboard.report import Report
from ladderboard.submission.folders import gather
from ladderboard.submission.tree import Tree
from ladderboard.submission.variants import Variant, read_variants, select
from ladderboard.verdicts import exit_status
from ladderboard_cli.output import print_json


def load(
    paths: list[Path], globs: list[str] | None, curves: list[str] | None
) -> tuple[Tree, list[Variant]]:
    tree, origin = gather(paths)
    return tree, select(read_variants(tree, origin), globs or [], curves or [])


def confirm_known_answers(variants: list[Variant], extra: list[KnownAnswer]) -> None:
    """Raises BadInput before anything is built."""
    for variant in variants:
        list(supplied_cases(variant, extra))


def conclude(report: Report, *, as_json: bool, strict: bool) -> NoReturn:
    from ladderboard_cli.tables import print_report

    if as_json:
        print_json(report.to_json())
    else:
        print_report(report)
    raise typer.Exit(exit_status(report, strict=strict))
