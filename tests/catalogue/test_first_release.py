"""What was written against the shared layer of the first release, on K-283, still builds."""

from dataclasses import replace

import pytest

from tests.catalogue.builds import GCC, IMPLS, find_variant, probe
from tests.catalogue.calls import few_cases, wrong_cases

C = IMPLS / "c"
SOURCES = {
    "koblitz-regular/w5": "koblitz-regular/*.c curve/*.c field/*.c",
    "montgomery-ladder/default": "montgomery-ladder/scalarmult.c field/*.c",
    "window-tnaf/default": "window-tnaf/*.c curve/digits.c curve/lopez_dahab.c curve/ztau.c "
    "field/*.c",
    "field-arithmetic/mul": "field-arithmetic/mul.c field/encoding.c field/mul_karatsuba.c",
    "field-arithmetic/sqr": "field-arithmetic/sqr.c field/encoding.c field/sqr_words.c",
    "field-arithmetic/inv": "field-arithmetic/inv.c field/encoding.c field/inv_itoh_tsujii.c "
    "field/mul_karatsuba.c field/sqr_words.c",
}


@pytest.mark.parametrize("name", SOURCES)
def test_its_lists_of_sources_give_right_answers(workshop, name):
    paths = [path for pattern in SOURCES[name].split() for path in sorted(C.glob(pattern))]
    variant = find_variant(name, "k283")
    variant = replace(
        variant,
        sources=[str(path.relative_to(C)) for path in paths],
        settings=variant.settings.model_copy(update={"flags": ["-O2"]}),
    )
    assert wrong_cases(workshop, variant, GCC, few_cases(variant)) == []


@pytest.mark.parametrize("name", ["koblitz-regular/w5-portable", "openssl/default"])
def test_its_other_variants_keep_their_names(name):
    assert find_variant(name, "k283").settings.operation == "scalarmult"


def test_its_headers_and_functions_remain(workshop):
    program = probe("first_release_probe.c", "*-*/recode.c", "curve/*.c", "field/*.c")
    assert workshop.output(program, GCC, []) == b"G\n"
