"""Gathers the implementations under some paths on disk into one tree."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ladderboard.errors import BadInput
from ladderboard.submission.archive import check_archive_size, unpack
from ladderboard.submission.manifest import MANIFEST, MAX_MANIFEST_BYTES, read_manifest
from ladderboard.submission.tree import OUTPUT_MARKER, Tree, TreeBuilder, is_clutter

_NOT_SOURCE = (OUTPUT_MARKER, "pyvenv.cfg", "CACHEDIR.TAG")


def gather(paths: Sequence[Path]) -> tuple[Tree, str]:
    """The files to evaluate, and the place that their paths start from, for messages.

    A path is a folder or a manifest, or else the only one and an archive.
    """
    try:
        if len(paths) == 1 and paths[0].is_file() and paths[0].suffix != ".toml":
            check_archive_size(paths[0].stat().st_size)
            return unpack(paths[0].read_bytes()), str(paths[0])
        manifests = {manifest for path in paths for manifest in _find_manifests(path)}
        roots = {_root_of(manifest) for manifest in manifests}
        top = Path(os.path.commonpath(list(roots)))
        return _read(top, roots, manifests), _shown(top)
    except OSError as error:
        raise BadInput(f"{error.filename}: {error.strerror}") from error


def _find_manifests(path: Path) -> list[Path]:
    if not path.exists():
        raise BadInput(f"{path}: there is no such file or folder")
    if path.is_dir():
        found = [file for file in _walk(path.resolve()) if file.name == MANIFEST]
    else:
        found = [path.parent.resolve() / MANIFEST] if path.name == MANIFEST else []
    if not found:
        raise BadInput(f"{path}: no {MANIFEST} here; `ladderboard new` starts an implementation")
    return found


def _root_of(manifest: Path) -> Path:
    with manifest.open("rb") as file:
        root = read_manifest(file.read(MAX_MANIFEST_BYTES + 1), _shown(manifest)).root
    folder = Path(os.path.normpath(manifest.parent / root))
    if Path(root).is_absolute() or folder not in manifest.parents:
        raise BadInput(
            f'{_shown(manifest)}: root: give "." or a folder above the manifest, such as ".."'
        )
    return folder


def _read(top: Path, roots: set[Path], manifests: set[Path]) -> Tree:
    builder = TreeBuilder()
    for root in sorted(root for root in roots if roots.isdisjoint(root.parents)):
        for file in _walk(root):
            # A shared root holds the manifests of implementations that were not asked for.
            if file.name == MANIFEST and file not in manifests:
                continue
            path = builder.admit(str(file.relative_to(top)), file.lstat().st_size)
            if path and file.is_symlink():
                target = Path(os.path.realpath(file))
                inside = target.is_relative_to(root)
                builder.add_link(
                    path, str(target.relative_to(top) if inside else target), seen_from="."
                )
            elif path and file.is_file():
                builder.add_file(path, file.read_bytes())
    return builder.finish()


def _walk(folder: Path) -> Iterator[Path]:
    """Everything but folders under `folder`. Links are not followed."""
    pending = [folder]
    while pending:
        for entry in sorted(pending.pop().iterdir()):
            if is_clutter(entry.name):
                continue
            if entry.is_symlink() or not entry.is_dir():
                yield entry
            elif not any((entry / marker).exists() for marker in _NOT_SOURCE):
                pending.append(entry)


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
