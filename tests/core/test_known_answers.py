import json

import pytest

from ladderboard.curves import DATA, find_curve
from ladderboard.errors import BadInput
from ladderboard.known_answers import read_known_answers, supplied_cases
from ladderboard.submission.variants import read_variants
from tests.support.submissions import manifest

CURVE = find_curve("k163")
VECTORS = json.loads((DATA / "vectors" / "k163.json").read_text())


def cases(data, curve="k163"):
    keys = manifest(name="a", curve=curve, vectors=["answers"])
    return list(
        supplied_cases(read_variants({"ladderboard.toml": keys, "a.c": b"", "answers": data})[0])
    )


def one_product(**changes):
    return json.dumps(
        {"curve": "K-163", "scalarmult": [VECTORS["scalarmult"][9] | changes]}
    ).encode()


def cavp(d=12345, cofactor=CURVE.cofactor):
    peer, own = CURVE.multiply_base(777), CURVE.multiply_base(d)
    values = {"QCAVSx": peer[0], "QCAVSy": peer[1], "dIUT": d, "QIUTx": own[0], "QIUTy": own[1]}
    values["ZIUT"] = CURVE.multiply(cofactor * d, peer)[0]
    lines = "".join(f"{key} = {value:x}\n" for key, value in values.items())
    return f"# A file\n[P-192]\n\nCOUNT = 0\ndIUT = zz\n\n[K-163]\n\nCOUNT = 0\n{lines}"


def test_a_case_serves_only_its_curve():
    assert [case.expected.hex() for case in cases(one_product())] == [
        VECTORS["scalarmult"][9]["out"]
    ]
    assert cases(one_product(), curve="b163") == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_cavp_as_it_is_saved_includes_the_cofactor(encoding):
    found = cases(cavp().replace("\n", "\r\n").encode(encoding))
    assert [int.from_bytes(case.inputs[0], "big") for case in found] == [12345, 2 * 12345]
    assert found[1].expected == CURVE.encode_point(CURVE.multiply_base(2 * 12345 * 777))


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (one_product(k="05"), r"scalarmult\[0\]: the reference arithmetic contradicts"),
        (cavp(cofactor=1).encode(), "line 9: the reference arithmetic contradicts"),
        (one_product(k="00"), r"not in \[1, n - 1\]"),
        (one_product(k=5), "hex digits"),
        (one_product(p="00" * 41 + "01"), "not of order n"),
        (one_product(p="ff" * 42), "not a reduced element"),
        (one_product()[:-5], "not valid JSON"),
        (b'{"curve": "k163", "scalarmul": []}', 'did you mean "scalarmult"'),
        (b'{"curve": ' + b"[" * 100_000, "not valid JSON"),
        (cavp().rpartition("ZIUT")[0].encode(), "ZIUT is missing"),
        (b"", "found no known answer"),
        (b"\0\1\2", "not a text file"),
    ],
    ids=range(12),
)
def test_bad_files_are_named(data, words):
    with pytest.raises(BadInput, match=f"answers.*{words}"):
        cases(data)


def test_size_limit():
    with pytest.raises(BadInput, match="limit of 4 MiB"):
        read_known_answers(b" " * (5 << 20), "big")
