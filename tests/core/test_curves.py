import json
import re
import subprocess
from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ladderboard.curves import DATA, all_curves, find_curve
from ladderboard.curves.invalid_points import invalid_points
from ladderboard.errors import BadInput
from ladderboard.known_answers import read_known_answers, shipped_cases
from ladderboard.known_answers.cavp import read_records
from ladderboard.operations import OPERATIONS
from ladderboard.text import decode
from tests.support.submissions import NIST

CURVES = list(all_curves().values())
each_curve = pytest.mark.parametrize("curve", CURVES, ids=lambda curve: curve.id)
needs_nist = pytest.mark.skipif(not NIST.is_dir(), reason="LADDERBOARD_TEST_DATA has no nist/")
numbers = st.integers(0, 2**600)

# The private key, and x and y of the public key, from appendix A.2.
RFC_6979 = {
    "k163": (
        0x09A4D6792295A7F730FC3F2B49CBC0F62E862272F,
        0x79AEE090DB05EC252D5CB4452F356BE198A4FF96F,
        0x782E29634DDC9A31EF40386E896BAA18B53AFA5A3,
    ),
    "k233": (
        0x103B2142BDC2A3C3B55080D09DF1808F79336DA2399F5CA7171D1BE9B0,
        0x0682886F36C68473C1A221720C2B12B9BE13458BA907E1C4736595779F2,
        0x1B20639B41BE0927090999B7817A3B3928D20503A39546044EC13A10309,
    ),
    "k283": (
        0x06A0777356E87B89BA1ED3A3D845357BE332173C8F7A65BDC7DB4FAB3C4CC79ACC8194E,
        0x25330D0A651D5A20DC6389BC02345117725640AEC3C126612CE444EDD19649BDECC03D6,
        0x505BD60A4B67182474EC4D1C668A73140F70504A68F39EFCD972487E9530E0508A76193,
    ),
    "b233": (
        0x07ADC13DD5BF34D1DDEEB50B2CE23B5F5E6D18067306D60C5F6FF11E5D3,
        0x0FB348B3246B473AA7FBB2A01B78D61B62C4221D0F9AB55FC72DB3DF478,
        0x1162FA1F6C6ACF7FD8D19FC7D74BDD9104076E833898BC4C042A6E6BEBF,
    ),
}


@each_curve
def test_each_invalid_point_fails_the_test_that_its_name_says(curve):
    points = list(invalid_points(curve, Random(5)))
    for name, point in points:
        is_reduced = not any(coordinate & ~curve.field.mask for coordinate in point)
        assert is_reduced == ("unreduced" not in name), name
        assert len(curve.encode_point(point)) == 2 * curve.field.size
        assert not is_reduced or curve.contains(point) == ("order" in name), name
    outside = {name: point for name, point in points if "order" in name}
    assert len(outside) >= 2
    assert not any(map(curve.in_subgroup, outside.values()))


def test_each_spare_bit_and_each_word_of_the_equation_gets_several_invalid_points():
    curve = find_curve("k283")
    field, spare, words = curve.field, Counter(), Counter()
    for name, (x, y) in invalid_points(curve, Random(5)):
        if "x unreduced" in name:
            spare[x.bit_length() - 1] += 1
        elif name == "a point off the curve":
            error = field.mul(y, y ^ x) ^ field.mul(field.square(x), x ^ curve.a) ^ curve.b
            words[(error.bit_length() - 1) // 32] += error.bit_count() == 1
    small = {point for name, point in invalid_points(curve, Random(5)) if name.endswith("order 4")}
    assert small == {(1, 0), (1, 1)}
    assert min(spare[bit] for bit in range(283, 288)) >= 16
    assert min(words[word] for word in range(9)) >= 16


@each_curve
def test_the_reference_gives_every_shipped_answer(curve):
    vectors = json.loads((DATA / "vectors" / f"{curve.id}.json").read_text())
    for name in OPERATIONS.keys() - {"scalarmult_batch"}:
        operation, cases = OPERATIONS[name](curve, 0), shipped_cases(curve, name)
        assert len(cases) >= len(vectors.get(name, vectors["field"])) >= 6
        for case in cases:
            assert operation.answer(case.inputs, 1) == case.expected, case.name


@each_curve
def test_the_generator_has_order_n(curve):
    assert curve.in_subgroup(curve.generator)
    x, y = curve.generator
    assert not curve.contains((x, y ^ 2))
    assert curve.multiply_base(curve.n - 1) == (x, x ^ y)


@given(st.sampled_from(CURVES), numbers, numbers, numbers)
def test_field_laws(curve, a, b, c):
    field = curve.field
    a, b, c = (value * 0x9E3779B97F4A7C15**9 & field.mask for value in (a, b, c))
    assert field.contains(field.mul(a, b))
    assert field.mul(a, b ^ c) == field.mul(b, a) ^ field.mul(a, c)
    assert field.mul(field.mul(a, b), c) == field.mul(a, field.mul(b, c))
    assert field.square(a) == field.mul(a, a)
    assert a == 0 or field.mul(a, field.invert(a)) == 1


@given(st.sampled_from(["k163", "b163", "gls254"]), numbers, numbers)
def test_multiplication_is_linear(name, k, m):
    curve = find_curve(name)
    total = curve.add(curve.multiply_base(k), curve.multiply_base(m))
    assert total == curve.multiply((k + m) % curve.n, curve.generator)


@pytest.mark.parametrize("name", RFC_6979)
def test_the_reference_gives_the_key_pairs_of_rfc_6979(name):
    private, x, y = RFC_6979[name]
    assert find_curve(name).multiply_base(private) == (x, y)


@pytest.mark.parametrize("name", [f"{k}-{m}" for k in "KB" for m in (163, 233, 283, 409, 571)])
def test_the_reference_agrees_with_a_key_pair_of_openssl(name):
    key = subprocess.check_output(["openssl", "ecparam", "-name", name, "-genkey", "-noout"])
    text = subprocess.check_output(["openssl", "pkey", "-text", "-noout"], input=key).decode()
    private, public = (
        bytes.fromhex(re.search(rf"{part}:\n((?: .*\n)+)", text)[1].replace(":", ""))
        for part in ("priv", "pub")
    )
    curve = find_curve(name)
    point = curve.multiply_base(int.from_bytes(private, "big"))
    assert b"\x04" + b"".join(map(curve.field.encode, point)) == public, text


@needs_nist
@pytest.mark.parametrize("name", ["KeyPair.rsp", "KAS_ECC_CDH_PrimitiveTest.txt", "PKV.rsp"])
def test_the_reference_gives_every_answer_of_nist(name):
    answers = read_known_answers((NIST / name).read_bytes(), name)
    products = [each for each in answers if each.operation == "scalarmult"]
    assert len({each.curve_or_primitive for each in products}) == 10
    for curve, operation, case in products:
        assert OPERATIONS[operation](curve, 0).answer(case.inputs, 1).startswith(case.expected)


@needs_nist
def test_the_reference_judges_public_keys_as_nist_does():
    records = read_records(decode((NIST / "PKV.rsp").read_bytes(), ""), "PKV.rsp")
    assert len(records) == 120
    for record in records:
        valid = record.values["Result"].startswith("P")
        assert record.curve.in_subgroup(record.point("Q")) == valid, record.name


@pytest.mark.parametrize("name", ["k283", "K-283", "sect283k1", "NIST K-283", " K283 "])
def test_usual_names(name):
    assert find_curve(name).id == "k283"


def test_sect163r1_is_not_taken_for_b163():
    assert find_curve("sect163r2").id == "b163"
    with pytest.raises(BadInput, match="unknown curve"):
        find_curve("sect163r1")
