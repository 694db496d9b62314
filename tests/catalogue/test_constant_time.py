"""Memcheck, with the secret undefined, reports any branch or address that depends on it."""

import pytest

from tests.catalogue.builds import LEAK_STATUS, MEMCHECK, VARIANTS, name_of
from tests.catalogue.cases import cases

CLAIMED = [variant for variant in VARIANTS if "constant-time" in variant.claims]
CONTROLS = [variant for variant in CLAIMED if "constant-time" in variant.known_refuted]

pytestmark = pytest.mark.parametrize("toolchain", MEMCHECK, ids=name_of)


def last_records(variant):
    return list(cases(variant.operation))[-2:]


@pytest.mark.parametrize("variant", [v for v in CLAIMED if v not in CONTROLS], ids=name_of)
def test_nothing_depends_on_the_secret(workshop, variant, toolchain):
    records = last_records(variant)
    expected = [cases(variant.operation)[record] for record in records]
    assert workshop.answers(variant, toolchain, records) == expected


def test_the_control_is_caught(workshop, toolchain):
    [control] = CONTROLS
    result = workshop.execute(control, toolchain, last_records(control))
    assert result.returncode == LEAK_STATUS
    assert b"Conditional jump or move depends on uninitialised value" in result.stderr
    assert b"window_recode_var" in result.stderr
