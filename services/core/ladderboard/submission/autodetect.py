"""Writes the manifests that some kinds of submission do without."""

import json
import posixpath
from collections.abc import Callable, Collection, Iterable
from difflib import get_close_matches
from functools import partial
from itertools import product

from ladderboard.submission.kinds import KINDS
from ladderboard.submission.manifest import MANIFEST
from ladderboard.submission.manifest_schema import Kind
from ladderboard.submission.tree import Tree, is_within

_DETECTED = [rules.looked_for for rules in KINDS.values() if rules.looked_for]

LOOKED_FOR = (
    "to wrap your own code, start from `ladderboard new FOLDER --kind custom`.\n"
    f"Ladderboard also looked for {'; for '.join(_DETECTED[:-1])}; and for {_DETECTED[-1]}"
)


def near_miss(paths: Iterable[str]) -> str | None:
    """Advise renaming a file whose name is nearly that of a manifest, if there is one."""
    by_name = {posixpath.basename(path).lower(): path for path in paths}
    for name in get_close_matches(MANIFEST, by_name, n=1, cutoff=0.87):
        return f"rename {by_name[name]!r} to {MANIFEST}"
    return None


def implied_manifests(tree: Tree) -> Tree:
    """The manifests of a tree that has none, by their paths."""
    manifests: Tree = {}
    for kind in KINDS:
        taken = [posixpath.dirname(path) for path in manifests]
        manifests |= detected_manifests(kind, tree, tree.__getitem__, taken)
    return manifests or guessed_manifests(tree, tree.__getitem__)


def guessed_manifests(paths: Collection[str], read: Callable[[str], bytes]) -> Tree:
    """A manifest for each folder that looks like an implementation, where none was detected."""
    manifests = {}
    for (kind, rules), path in product(KINDS.items(), paths):
        if name := rules.guess(path, partial(read, path)):
            primitive = json.dumps(posixpath.basename(name)[-100:], ensure_ascii=False)
            manifests[_beside(path)] = _manifest(name, kind, f"primitive = {primitive}\n")
    return manifests


def detected_manifests(
    kind: Kind, paths: Collection[str], read: Callable[[str], bytes], taken: Collection[str]
) -> Tree:
    """A manifest for each folder of this kind that is not within a folder that is `taken`."""
    manifests = {}
    for path in paths:
        name, folder = KINDS[kind].detect(path, partial(read, path)), posixpath.dirname(path)
        if name and not any(is_within(folder, other) for other in taken):
            manifests[_beside(path)] = _manifest(name, kind)
    return manifests


def _beside(path: str) -> str:
    return posixpath.join(posixpath.dirname(path), MANIFEST)


def _manifest(name: str, kind: Kind, more: str = "") -> bytes:
    text = f'name = {json.dumps(name[-100:], ensure_ascii=False)}\nkind = "{kind}"\n{more}'
    return text.encode(errors="replace")
