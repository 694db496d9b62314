"""What the manifests say: the papers' figures, and the curves that each algorithm fits."""

import csv
import re
import subprocess
from collections import Counter
from dataclasses import replace

import pytest

from tests.catalogue.builds import (
    GCC,
    REPOSITORY,
    VARIANTS,
    compile_command,
    find_variant,
    name_of,
    program_of,
)

FIGURES = REPOSITORY.parent / "shared/papers/figures.csv"
NOT_KOBLITZ = "A tau-adic method needs one of NIST's Koblitz curves"
NOT_NIST = "one of NIST's ten curves"


@pytest.mark.skipif(not FIGURES.exists(), reason="the papers' figures are not beside the project")
def test_every_figure_of_the_papers_is_on_one_variant():
    published = Counter(
        (v.curve.id, v.settings.operation, v.settings.threads, each.value, each.unit, each.platform)
        for v in VARIANTS
        for each in v.describe().published
    )
    with FIGURES.open(encoding="utf-8") as file:
        rows = [
            (
                r["curve"],
                r["operation"],
                int(r["threads"]),
                float(r["value"]),
                r["unit"],
                r["platform"],
            )
            for r in csv.DictReader(file)
            if r["kind"] == "c"
        ]
    assert rows
    assert {row: published[row] for row in rows if published[row] != 1} == {}


def test_variable_time_code_claims_nothing():
    for variant in VARIANTS:
        if any("classic/" in source for source in variant.sources):
            assert variant.settings.claims == variant.settings.known_refuted, name_of(variant)


def test_the_manual_names_every_implementation():
    manual = (REPOSITORY / "docs/catalogue.md").read_text(encoding="utf-8")
    assert {v.implementation for v in VARIANTS if f"`{v.implementation}`" not in manual} == set()


def first_error(program):
    for source in program.sources:
        command = [*compile_command(program, GCC), "-fsyntax-only", source]
        words = subprocess.run(command, capture_output=True, text=True).stderr
        if error := re.search(r"error: (.*)", words):
            return error[1]
    return None


@pytest.mark.parametrize(
    ("name", "fits", "misfit", "sentence"),
    [
        ("classic/tnaf", "k283", "b283", NOT_KOBLITZ),
        ("classic/fixed-tnaf-affine", "k163", "b163", NOT_KOBLITZ),
        ("classic/window-and-fixed-tnaf", "k571", "b571", NOT_KOBLITZ),
        ("window-tnaf/default", "k283", "b283", NOT_KOBLITZ),
        ("classic/binary", "b283", "gls254-oalr", NOT_NIST),
        ("classic/tnaf", "k283", "k4-163", NOT_NIST),
        ("field-arithmetic/inv-euclid", "b163", "k4-163", NOT_NIST),
        ("montgomery-ladder/default", "b233", "gls254-oalr", NOT_NIST),
        ("montgomery-ladder/default", "b233", "b257-ak", "no field arithmetic in C for this curve"),
        ("openssl/default", "b409", "gls254-ak", NOT_NIST),
    ],
)
def test_a_curve_that_does_not_fit_is_refused_in_a_sentence(name, fits, misfit, sentence):
    GCC.require()
    program = program_of(find_variant(name, fits))
    assert first_error(program) is None
    error = first_error(replace(program, curve=misfit))
    assert error.startswith("#error") and sentence in error
