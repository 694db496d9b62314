"""Gathers the implementations under some paths on disk into one tree."""

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ladderboard.errors import BadInput
from ladderboard.submission import autodetect, supercop
from ladderboard.submission.archive import check_archive_size, unpack
from ladderboard.submission.kinds import KINDS
from ladderboard.submission.manifest import MANIFEST, MAX_MANIFEST_BYTES, read_manifest
from ladderboard.submission.manifest_schema import Manifest
from ladderboard.submission.supercop_folders import read_supercop_folder
from ladderboard.submission.tree import FOLDER_MARKERS, MIB, Tree, TreeBuilder, is_clutter


class Part(NamedTuple):
    """Files whose variants are read apart from the others."""

    tree: Tree
    stand_in: Tree | None = None
    """For a folder that a sweep may skip: the least that still names its variants."""

    unreadable: BadInput | None = None


def gather(paths: Sequence[Path]) -> tuple[Tree, str]:
    """The files to evaluate, and the place that their paths start from, for messages.

    A path is a folder or a manifest, or else the only one and an archive.
    """
    try:
        if len(paths) == 1 and paths[0].is_file() and paths[0].suffix != ".toml":
            check_archive_size(paths[0].stat().st_size)
            return unpack(paths[0].read_bytes()), str(paths[0])
        return _read({file: data for path in paths for file, data in _manifests(path).items()})
    except OSError as error:
        raise BadInput(f"{error.filename}: {error.strerror}") from error


def gather_parts(
    paths: Sequence[Path], on_progress: Callable[[int, int], None] = lambda done, total: None
) -> tuple[list[Part], str]:
    """Like `gather`, for this machine: each SUPERCOP folder is a part, and has no limit of size."""
    if len(paths) == 1 and paths[0].is_file():
        tree, origin = gather(paths)
        return [Part(tree)], origin
    try:
        manifests = {file: data for path in paths for file, data in _manifests(path).items()}
        roots, places = _roots_and_places(manifests)
        top, contents = _top_of(roots, places.values()), dict[str, bytes]()
        parts = []
        for done, (file, place) in enumerate(sorted(places.items())):
            on_progress(done, len(places))
            if _root_of(file, _parsed(file, manifests[file])) == file.parent:
                parts.append(_read_part(file, manifests.pop(file), place, top, contents))
        return [Part(_read(manifests, top)[0]), *parts] if manifests else parts, _shown(top)
    except OSError as error:
        raise BadInput(f"{error.filename}: {error.strerror}") from error


def gather_laid_over(path: Path, overlay: Path) -> tuple[Tree, str]:
    """Like `gather`. A folder that has no manifest is taken whole, with the overlay's files."""
    if not (overlay / MANIFEST).is_file():
        raise BadInput(f"{overlay}: an overlay is a folder with a {MANIFEST}")
    try:
        if not path.is_dir() or any(file.name == MANIFEST for file in _walk(path)):
            return gather([path])
        builder = TreeBuilder()
        for folder in (path.resolve(), overlay.resolve()):
            _read_root(folder, folder, builder)
        builder.add_file(MANIFEST, _start_of(overlay / MANIFEST, MAX_MANIFEST_BYTES))
    except OSError as error:
        raise BadInput(f"{error.filename}: {error.strerror}") from error
    return builder.finish(), _shown(path.resolve())


def _manifests(path: Path) -> dict[Path, bytes]:
    """The manifests under the path, and those that its folders imply."""
    if not path.exists():
        raise BadInput(f"{path}: there is no such file or folder")
    files = list(_walk(path.resolve())) if path.is_dir() else [path.parent.resolve() / path.name]
    found = {file: _start_of(file, MAX_MANIFEST_BYTES) for file in files if file.name == MANIFEST}
    roots = [str(_root_of(file, _parsed(file, data))) for file, data in found.items()]
    for kind, rules in KINDS.items():
        if rules.detected_beside_manifests or not found:
            detected = autodetect.detected_manifests(kind, list(map(str, files)), _source, roots)
            found |= {Path(manifest): data for manifest, data in detected.items()}
    if not found:
        guessed = autodetect.guessed_manifests(list(map(str, files)), _source)
        found = {Path(manifest): data for manifest, data in guessed.items()}
    if not found:
        advice = autodetect.near_miss(map(_shown, files)) or autodetect.LOOKED_FOR
        raise BadInput(f"{path}: no {MANIFEST} here, nor any known kind; {advice}")
    return found


def _source(path: str) -> bytes:
    return _start_of(Path(path), MIB) if Path(path).is_file() else b""


def _start_of(file: Path, limit: int) -> bytes:
    with file.open("rb") as opened:
        return opened.read(limit + 1)


def _parsed(file: Path, data: bytes) -> Manifest:
    return read_manifest(data, _shown(file))


def _root_of(file: Path, manifest: Manifest) -> Path:
    folder = Path(os.path.normpath(file.parent / manifest.root))
    if Path(manifest.root).is_absolute() or folder not in file.parents:
        raise BadInput(
            f'{_shown(file)}: root: give "." or a folder above the manifest, such as ".."'
        )
    return folder


def _read(manifests: dict[Path, bytes], top: Path | None = None) -> tuple[Tree, str]:
    roots, places = _roots_and_places(manifests)
    top = top or _top_of(roots, places.values())
    builder, contents = TreeBuilder(), dict[str, bytes]()
    for root in sorted(root for root in roots if roots.isdisjoint(root.parents)):
        _read_root(root, top, builder)
    others = {
        Path(place.home or "/", path): data
        for place in places.values()
        for path, data in read_supercop_folder(place, contents, limited=True).items()
        # A shared root holds the manifests of implementations that were not asked for.
        if posixpath.basename(path) != MANIFEST
    }
    for file, data in (others | manifests).items():
        if path := builder.admit(str(file.relative_to(top)), len(data)):
            builder.add_file(path, data)
    return builder.finish(), _shown(top)


def _roots_and_places(manifests: dict[Path, bytes]) -> tuple[set[Path], dict[Path, supercop.Place]]:
    """The folders that are read whole, and the SUPERCOP folder of each manifest that is in one."""
    roots, places = set[Path](), dict[Path, supercop.Place]()
    for file, data in manifests.items():
        manifest, place = _parsed(file, data), supercop.place_of(str(file.parent))
        root = _root_of(file, manifest)
        if manifest.kind == "supercop" and place:
            places[file] = place
        if not (file in places and root == file.parent):
            roots.add(root)
    return roots, places


def _top_of(roots: Iterable[Path], places: Iterable[supercop.Place]) -> Path:
    return Path(os.path.commonpath([*roots, *(place.home or "/" for place in places)]))


def _read_part(
    file: Path, manifest: bytes, place: supercop.Place, top: Path, contents: dict[str, bytes]
) -> Part:
    own = {str(file.relative_to(top)): manifest}
    empty = own | {str(file.with_name(supercop.API).relative_to(top)): b""}
    try:
        files = read_supercop_folder(place, contents, limited=False).items()
    except BadInput as error:
        return Part(empty, None if file.exists() else empty, error)
    home = Path(place.home or "/").relative_to(top)
    prefix = f"{home}/" if home.parts else ""
    tree = {prefix + path: data for path, data in files if posixpath.basename(path) != MANIFEST}
    return Part(tree | own, None if file.exists() else empty)


def _read_root(root: Path, top: Path, builder: TreeBuilder) -> None:
    for file in _walk(root):
        if file.name == MANIFEST:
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


def _walk(folder: Path) -> Iterator[Path]:
    """Everything but folders under `folder`. Links are not followed."""
    pending = [folder]
    while pending:
        for entry in sorted(pending.pop().iterdir()):
            if is_clutter(entry.name):
                continue
            if entry.is_symlink() or not entry.is_dir():
                yield entry
            elif not any((entry / marker).exists() for marker in FOLDER_MARKERS):
                pending.append(entry)


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
