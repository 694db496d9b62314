"""Reads recorded power traces block by block. Nothing is ever unpickled."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ladderboard_leakage.captures.capture import BadCapture, Capture, from_arrays, joined
from ladderboard_leakage.captures.files import Files, opened
from ladderboard_leakage.captures.npy import Npy
from ladderboard_leakage.captures.project import read_project
from ladderboard_leakage.captures.zarr import is_zarr, read_zarr

__all__ = ["BadCapture", "Capture", "from_arrays", "joined", "open_capture"]


@contextmanager
def open_capture(source: Path | BinaryIO) -> Iterator[Capture]:
    """An .npz or .npy file, or a ChipWhisperer project: a .cwp, a Zarr folder, or either zipped."""
    with opened(source) as files:
        yield _read(files)


def _read(files: Files) -> Capture:
    projects = [name for name in files.names if name.lower().endswith(".cwp")]
    if len(projects) > 1:
        raise BadCapture(f"it holds several projects: {', '.join(projects[:5])}; give one")
    if projects:
        return read_project(files, projects[0])
    if is_zarr(files):
        return read_zarr(files)
    arrays = {name[:-4]: name for name in files.names if name.endswith(".npy")}
    if "traces" not in arrays:
        held = f"the arrays {', '.join(list(arrays)[:10])}" if arrays else "no array or project"
        raise BadCapture(f"it has no array `traces`; it holds {held}")
    others = ("groups", "keys", "plaintexts", "ciphertexts")
    return from_arrays(
        Npy(files, arrays["traces"]),
        None,
        **{name: Npy(files, arrays[name]) for name in others if name in arrays},
    )
