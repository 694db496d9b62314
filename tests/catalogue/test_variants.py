"""Every variant that a manifest lists builds without a warning and gives the right answers."""

import subprocess

import pytest

from tests.catalogue.builds import (
    ARM,
    CLANG,
    GCC,
    IMPLS,
    REPOSITORY,
    SANITIZED,
    VARIANTS,
    compile_command,
    name_of,
    probe,
)
from tests.catalogue.cases import cases


def wrong_records(workshop, variant, toolchain, records):
    expected = cases(variant.operation)
    answers = workshop.answers(variant, toolchain, records)
    return [r.hex() for r, answer in zip(records, answers, strict=True) if answer != expected[r]]


@pytest.mark.parametrize("toolchain", [GCC, CLANG, *SANITIZED], ids=name_of)
@pytest.mark.parametrize("variant", VARIANTS, ids=name_of)
def test_known_answers_and_edge_cases(workshop, variant, toolchain):
    assert wrong_records(workshop, variant, toolchain, list(cases(variant.operation))) == []


@pytest.mark.parametrize("variant", [v for v in VARIANTS if not v.libraries], ids=name_of)
def test_known_answers_on_arm(workshop, variant):
    records = list(cases(variant.operation))[:32]  # Emulation is slow.
    assert wrong_records(workshop, variant, ARM, records) == []


@pytest.mark.parametrize(
    ("toolchain", "portable", "back_end"),
    [(ARM, False, "pmull"), (ARM, True, "portable"), (GCC, True, "portable")],
)
def test_feature_macros_choose_the_back_end(toolchain, portable, back_end):
    toolchain.require()
    program = probe("field_probe.c", portable=portable)
    command = [*compile_command(program, toolchain), "-MM", *program.sources]
    assert f"clmul_{back_end}.h" in subprocess.check_output(command, text=True)


@pytest.mark.parametrize("variant", VARIANTS, ids=name_of)
def test_another_curve_is_refused_in_words(variant):
    command = [*compile_command(variant, GCC, curve="B283"), "-E", variant.sources[1]]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode != 0
    assert "covers K-283 only" in result.stderr


def test_the_manual_names_every_variant_and_file():
    manual = (REPOSITORY / "docs/catalogue.md").read_text(encoding="utf-8")
    names = {part for variant in VARIANTS for part in variant.name.split("/")}
    names |= {path.stem for path in (IMPLS / "c").glob("*/*.[ch]")}
    assert {name for name in names if f"`{name}" not in manual} == set()
