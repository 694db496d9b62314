"""The 16 curves, by any of their usual names."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from ladderboard.curves.curve import Curve, Point
from ladderboard.curves.fields import BinaryField, QuadraticField
from ladderboard.errors import BadInput, did_you_mean

__all__ = ["DATA", "Curve", "Point", "all_curves", "find_curve"]

DATA = Path(__file__).with_name("data")


@cache
def all_curves() -> dict[str, Curve]:
    records = json.loads((DATA / "curves.json").read_bytes())
    return {curve_id: _curve(curve_id, record) for curve_id, record in records.items()}


def find_curve(name: str) -> Curve:
    """The curve with this id, NIST name or SEC 2 name, in any case and punctuation."""
    by_name = {alias: curve for curve in all_curves().values() for alias in _names(curve)}
    for alias, curve in by_name.items():
        if _bare(alias) == _bare(name):
            return curve
    raise BadInput(f'unknown curve "{name[:100]}"; {did_you_mean(name, by_name)}')


def _names(curve: Curve) -> list[str]:
    nist = re.fullmatch(r"([kb])(\d+)", curve.id)
    if not nist:
        return [curve.id]
    family, degree = nist.groups()
    suffix = "k1" if family == "k" else "r2" if degree == "163" else "r1"
    return [curve.id, curve.name, f"sect{degree}{suffix}"]


def _bare(name: str) -> str:
    return re.sub(r"[-_\s]", "", name.lower())


def _curve(curve_id: str, record: dict[str, Any]) -> Curve:
    halves = 2 if record["quadratic"] else 1
    base = BinaryField(record["polynomial"], record["element_bytes"] // halves)
    endomorphism = record["endomorphism"]
    return Curve(
        id=curve_id,
        name=record["name"],
        field=QuadraticField(base) if record["quadratic"] else base,
        a=int(record["a"], 16),
        b=int(record["b"], 16),
        generator=(int(record["gx"], 16), int(record["gy"], 16)),
        n=int(record["n"], 16),
        cofactor=int(record["h"], 16),
        scalar_bytes=record["scalar_bytes"],
        eigenvalue=int(endomorphism["lambda"], 16) if endomorphism else None,
    )
