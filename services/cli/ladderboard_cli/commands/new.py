"""ladderboard new"""

import json
import shlex
from pathlib import Path
from string import Template
from typing import Annotated

from typer import Argument, Option

from ladderboard.curves import Curve, find_curve
from ladderboard.curves.fields import BinaryField, QuadraticField
from ladderboard.errors import BadInput, did_you_mean
from ladderboard.submission.manifest import MANIFEST, read_manifest

TEMPLATE = Path(__file__).parents[1] / "template"
KINDS = ("c", "rtl")


def new(
    folder: Annotated[Path, Argument(help="Its last part names the implementation.")],
    curve: Annotated[str, Option(metavar="ID", help="Any of the 16 curves.")] = "k283",
    kind: Annotated[str, Option(metavar="c|rtl", help="C, or SystemVerilog.")] = "c",
) -> None:
    """Start an implementation: a plain, constant-time ladder that passes as it is."""
    files = example_files(folder.resolve().name, find_curve(curve), kind)
    read_manifest(files[MANIFEST].encode(errors="replace"), "the folder's name")
    if taken := [name for name in files if (folder / name).exists()]:
        raise BadInput(f"{folder / taken[0]} already exists, so nothing was written")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise BadInput(f"{error.filename}: {error.strerror}") from error
    print(f"Wrote {', '.join(files)} in {folder}")
    print(f"Next: ladderboard run {shlex.quote(str(folder))}")


def example_files(name: str, curve: Curve, kind: str = "c") -> dict[str, str]:
    if kind not in KINDS:
        raise BadInput(f'unknown kind "{kind[:100]}"; {did_you_mean(kind, KINDS)}')
    field = curve.field
    base = field.base if isinstance(field, QuadraticField) else field
    assert isinstance(base, BinaryField)
    values = {
        "name": json.dumps(name, ensure_ascii=False),
        "curve": curve.id,
        "title": curve.name,
        "degree": base.degree,
        "halves": field.size // base.size,
        "modulus": _c_words(base.modulus),
        "reciprocal": _c_words(base.reciprocal),
        "b": _c_string(field.encode(curve.b)),
        "scalar_bits": 8 * curve.scalar_bytes,
        "element_bits": 8 * field.size,
        "tail": f"{base.modulus ^ 1 << base.degree:x}",
        "b_hex": f"{int.from_bytes(field.encode(curve.b), 'big'):x}",
    }
    return {
        file.name.removesuffix(".in"): Template(file.read_text()).substitute(values)
        for file in sorted((TEMPLATE / kind).iterdir())
    }


def _c_words(value: int) -> str:
    return ", ".join(hex(value >> shift & 2**64 - 1) for shift in range(0, value.bit_length(), 64))


def _c_string(data: bytes) -> str:
    rows = (data[start : start + 20] for start in range(0, len(data), 20))
    return "".join('\n    "' + "".join(f"\\x{byte:02x}" for byte in row) + '"' for row in rows)
