"""Planted leaks, each with a clean twin, as submissions."""

import re
from pathlib import Path

from ladderboard.submission.folders import gather
from tests.support.submissions import IMPLS, manifest

FOLDER = Path(__file__).parent
LEAKS = {
    "branch": {},
    "table_index": {},
    "division": {},
    "rare_branch": {},
    "early_exit": {},
    "compiler_branch": {"compiler": "clang"},
    "avx512_gather": {"cpu": {"x86_64": ["pclmul", "avx512f"]}},
}


def carrying(source, *, leaky=True, **keys):
    """A field multiplication on K-163, which first calls the `handle` of this source."""
    catalogue, _ = gather([IMPLS / "c" / "field-arithmetic"])
    field = {path: data for path, data in catalogue.items() if path.startswith("field/")}
    defaults = {
        "name": "planted",
        "curve": "k163",
        "operation": "field_mul",
        "sources": ["carrier.c", "handle.c", "field/encoding.c", "field/mul_karatsuba.c"],
        "defines": {"LEAKY": int(leaky)},
        "claims": ["constant-time"],
    }
    return field | {
        **{name: (FOLDER / name).read_bytes() for name in ("carrier.c", "leak.h")},
        "handle.c": source.encode(),
        "ladderboard.toml": manifest(**defaults | keys),
    }


def planted_leak(name, /, *, leaky=True, **keys):
    return carrying((FOLDER / f"{name}.c").read_text(), leaky=leaky, **LEAKS[name] | keys)


def leaking_line(name):
    """Its number, and the kind of finding."""
    lines = (FOLDER / f"{name}.c").read_text().splitlines()
    found = [(n, re.search(r"/\* leaks: (\w+)", line)) for n, line in enumerate(lines, 1)]
    [(number, match)] = [(n, match) for n, match in found if match]
    return number, match[1]
