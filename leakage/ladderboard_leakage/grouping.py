"""Which traces form the two groups of a test. What is in doubt is asked for, never guessed."""

from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladderboard_leakage.captures import BadCapture, Capture
from ladderboard_leakage.moments import Traces


class Grouping(NamedTuple):
    by: Literal["groups", "key", "plaintext", "file"]
    groups: NDArray[np.uint8]
    fixed: bytes | None = None
    """The value that group 0 shares."""


def by_file(first: Capture, second: Capture) -> Grouping:
    return Grouping("file", np.repeat(np.array([0, 1], np.uint8), [first.count, second.count]))


def has_own_groups(capture: Capture) -> bool:
    for by in ("auto", "key", "plaintext"):
        with suppress(BadCapture):
            return bool(by_content(capture, by))
    return False


def by_content(capture: Capture, by: Literal["auto", "key", "plaintext"] = "auto") -> Grouping:
    """By the capture's own groups, or else with the most repeated value as the fixed group."""
    if by == "auto" and capture.groups is not None:
        return Grouping("groups", capture.groups)
    if by != "auto":
        return _by_value(by, capture.keys if by == "key" else capture.plaintexts)
    found, reasons = [], []
    for name in ("key", "plaintext"):
        try:
            found.append(by_content(capture, name))
        except BadCapture as reason:
            reasons.append(str(reason))
    if not found:
        raise BadCapture(
            f"the groups cannot be inferred: {', and '.join(reasons)}. Give two files, or an "
            "array `groups`, or ask for the per-bit analysis"
        )
    if len(np.unique(found[0].groups ^ found[-1].groups)) > 1:
        raise BadCapture("both the key and the plaintext have a fixed group; say which to group by")
    return found[0]


def _by_value(name: Literal["key", "plaintext"], values: Traces | None) -> Grouping:
    if values is None:
        raise BadCapture(f"it has no {name}s, other than as objects")
    rows = np.ascontiguousarray(values).view(f"V{values[0].nbytes}").ravel()
    distinct, first_seen, counts = np.unique(rows, return_index=True, return_counts=True)
    if len(distinct) == 1:
        raise BadCapture(f"all traces have the same {name}, which makes one group only")
    most, next_most = np.lexsort((first_seen, -counts))[:2]
    if counts[most] < 2 or (len(distinct) > 2 and counts[most] < 2 * counts[next_most]):
        raise BadCapture(f"no one {name} is repeated much more than the others")
    fixed = values[first_seen[most]].tobytes()
    return Grouping(name, (rows != distinct[most]).astype(np.uint8), fixed)
