"""The start and the end that `run`, `list` and `submit` share."""

from pathlib import Path
from typing import NoReturn

import typer

from ladderboard.known_answers import KnownAnswer, check_files_fit, supplied_cases
from ladderboard.report import Report
from ladderboard.submission.folders import gather
from ladderboard.submission.tree import Tree
from ladderboard.submission.variants import Variant, read_variants, select
from ladderboard.verdicts import exit_status
from ladderboard_cli.output import print_json


def load(
    paths: list[Path], globs: list[str] | None, curves: list[str] | None
) -> tuple[Tree, list[Variant]]:
    tree, variants = load_all(paths)
    return tree, select(variants, globs or [], curves or [])


def load_all(paths: list[Path]) -> tuple[Tree, list[Variant]]:
    tree, origin = gather(paths)
    variants = read_variants(tree, origin)
    check_files_fit(variants)
    return tree, variants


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
