"""From a tree of files to the variants that its manifests describe."""

import posixpath
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cache, cached_property

from ladderboard.capabilities import VHDL_TOOLS, Requirements, with_tag
from ladderboard.curves import Curve, find_curve
from ladderboard.errors import BadInput, about, did_you_mean
from ladderboard.registry import TARGET_SPECS, TargetSpec
from ladderboard.report import Cell, CheckName, Identity, NoResult, Published, VariantReport
from ladderboard.submission.autodetect import LOOKED_FOR, implied_manifests, near_miss
from ladderboard.submission.expand import variant_specs
from ladderboard.submission.kinds import KINDS
from ladderboard.submission.kinds.base import is_vhdl
from ladderboard.submission.manifest import MANIFEST, read_manifest
from ladderboard.submission.manifest_schema import Kind, Manifest, Settings
from ladderboard.submission.matrix import cells_of, settings_in
from ladderboard.submission.sources import Finder
from ladderboard.submission.tree import Tree, digest, is_within, resolve, subtree
from ladderboard.verdicts import with_results

MAX_MANIFESTS = 100
MAX_VARIANTS = 1000
MAX_VARIANTS_WITH_CELLS = 20_000


class Root:
    """The files under one root, which all its variants share."""

    def __init__(self, tree: Tree, folder: str) -> None:
        self._tree, self._folder = tree, folder

    @cached_property
    def files(self) -> Tree:
        files = subtree(self._tree, self._folder).items()
        return {path: data for path, data in files if posixpath.basename(path) != MANIFEST}

    @cached_property
    def sha256(self) -> str:
        return digest(self.files)


@dataclass(frozen=True)
class Variant:
    """One function of one build of an implementation. Paths are relative to `root`."""

    implementation: str
    kind: Kind
    curve_or_primitive: Curve | str
    settings: Settings
    folder: str
    """The folder of the manifest."""

    sources: list[str]
    include: list[str]
    vectors: list[str]
    root: str
    tree: Tree = field(repr=False)
    shared: Root = field(repr=False, compare=False)
    liberty: str | None = None
    matrix_of: str | None = None
    cell: Cell | None = None
    why_skipped: str | None = None
    """For a folder of a sweep that could not be read."""

    def in_cell(self, cell: Cell) -> "Variant":
        settings = settings_in(cell, self.settings)
        return replace(self, settings=settings, matrix_of=self.name, cell=cell)

    @property
    def name(self) -> str:
        return self.settings.name

    @property
    def tree_folder(self) -> str:
        """The folder of the manifest, from the top of `tree`."""
        return posixpath.normpath(posixpath.join(self.root, self.folder))

    @property
    def target(self) -> TargetSpec:
        return TARGET_SPECS[self.settings.target or KINDS[self.kind].target]

    def requirements(self, checks: Collection[CheckName], *, timed: bool) -> Requirements:
        """What these checks need of a worker, which is more if `timed` on cores of its own."""
        requirements = self.target.requirements(self.settings, self.sources, checks, timed)
        return with_tag(requirements, VHDL_TOOLS) if self.has_vhdl else requirements

    @property
    def has_vhdl(self) -> bool:
        return any(map(is_vhdl, self.sources))

    @property
    def curve(self) -> Curve:
        assert isinstance(self.curve_or_primitive, Curve), "a primitive has no curve"
        return self.curve_or_primitive

    @property
    def primitive(self) -> str | None:
        return self.curve_or_primitive if isinstance(self.curve_or_primitive, str) else None

    @property
    def identity(self) -> Identity:
        curve = None if self.primitive else self.curve.id
        operation = self.settings.operation
        return Identity(self.implementation, self.name, curve, self.primitive, operation)

    @property
    def macros(self) -> dict[str, object]:
        """What every build defines: the curve's or the primitive's, then the author's."""
        own: dict[str, object] = {}
        if not self.primitive:
            own = {
                f"LB_CURVE_{self.curve.id.upper().replace('-', '_')}": 1,
                "LB_ELEMENT_BYTES": self.curve.field.size,
                "LB_SCALAR_BYTES": self.curve.scalar_bytes,
            }
        elif self.settings.bytes:
            own = {f"LB_{name.upper()}_BYTES": size for name, size in self.settings.bytes}
        return own | self.settings.defines

    def files(self) -> Tree:
        """The files that its build may read. Manifests are left out, so they change no hash."""
        return self.shared.files

    @property
    def source_sha256(self) -> str:
        return self.shared.sha256

    def describe(self) -> VariantReport:
        """Its entry in a report, before any check."""
        settings = self.settings
        return VariantReport(
            implementation=self.implementation,
            name=self.name,
            description=settings.description,
            kind=self.kind,
            matrix_of=self.matrix_of,
            cell=self.cell,
            target=self.target.name,
            curve=self.identity.curve,
            primitive=self.primitive,
            security_bits=settings.security_bits if self.primitive else None,
            operation=settings.operation,
            threads=settings.threads,
            speedup_over=settings.speedup_over if settings.threads > 1 else None,
            coordinates=settings.coordinates,
            published=[
                Published(**dict(figure))
                for figure in settings.published
                if figure.curve in (None, self.identity.curve)
            ],
            claims=dict.fromkeys(settings.claims + settings.known_refuted),
            known_refuted=settings.known_refuted,
        )

    def queued(self, checks: Iterable[CheckName]) -> VariantReport:
        return with_results(self.describe(), dict.fromkeys(checks, NoResult(status="queued")))


def read_variants(tree: Tree, origin: str = ".") -> list[Variant]:
    """The variants of every manifest in the tree. Messages give paths from `origin`."""
    manifests = {path: data for path, data in tree.items() if posixpath.basename(path) == MANIFEST}
    manifests = manifests or implied_manifests(tree)
    if not (paths := sorted(manifests)):
        advice = near_miss(tree) or LOOKED_FOR
        raise BadInput(f"the submission has no {MANIFEST}, and is of no known kind; {advice}")
    if len(paths) > MAX_MANIFESTS:
        raise BadInput(f"the submission has more than the limit of {MAX_MANIFESTS} manifests")
    finder = Finder(tree)
    roots: dict[str, Root] = {}
    variants: list[Variant] = []
    seen_in: dict[Identity, str] = {}
    for path in paths:
        shown = posixpath.normpath(posixpath.join(origin, path))
        manifest = read_manifest(manifests[path], shown)
        with about(shown):
            for variant in _expand(manifest, posixpath.dirname(path) or ".", tree, finder, roots):
                if other := seen_in.get(variant.identity):
                    title, operation = variant.describe().title, variant.settings.operation
                    what = f'"{title}" on {variant.identity.curve_or_primitive} for {operation}'
                    raise BadInput(f"name: the variant {what} is already in {other}")
                if len(variants) == MAX_VARIANTS:
                    raise BadInput(f"there are more than the limit of {MAX_VARIANTS} variants")
                seen_in[variant.identity] = shown
                variants.append(variant)
    for variant in variants:
        with about(seen_in[variant.identity]), about("speedup_over"):
            _check_baseline(variant, variants)
    return _with_cells(variants)


def _with_cells(variants: list[Variant]) -> list[Variant]:
    """Put the cells of each matrix in the place of its variant."""
    expanded: dict[Identity, Variant] = {}
    for variant in variants:
        for entry in list(map(variant.in_cell, cells_of(variant.settings))) or [variant]:
            if expanded.setdefault(entry.identity, entry) is not entry:
                raise BadInput(f'matrix: two variants would be named "{entry.name}"')
        if len(expanded) > MAX_VARIANTS_WITH_CELLS:
            limit = f"the limit of {MAX_VARIANTS_WITH_CELLS:,}"
            raise BadInput(f"matrix: with their cells, there are more variants than {limit}")
    return list(expanded.values())


def select(variants: list[Variant], globs: Sequence[str], curves: Sequence[str]) -> list[Variant]:
    """The variants on one of the curves whose name, or implementation/name, fits a glob."""
    primitives = {variant.primitive for variant in variants}
    wanted = [name.lower() if name.lower() in primitives else find_curve(name) for name in curves]
    if on_curve := [
        variant for variant in variants if not wanted or variant.curve_or_primitive in wanted
    ]:
        names = list(map(_names_of, on_curve))
    else:
        offered = ", ".join(sorted({variant.identity.curve_or_primitive for variant in variants}))
        raise BadInput(f"no variant is on {', '.join(curves)}; the curves here are {offered}")
    chosen = [
        variant
        for variant, own in zip(on_curve, names, strict=True)
        if any(name == glob or fnmatchcase(name, glob) for name in own for glob in globs or ["*"])
    ]
    if not chosen:
        hint = did_you_mean(globs[0], (name for own in names for name in own))
        raise BadInput(f'no variant matches "{globs[0][:100]}"; {hint}')
    return chosen


def _names_of(variant: Variant) -> list[str]:
    """A cell also answers to the name of the variant that it came from."""
    names = list(filter(None, (variant.name, variant.matrix_of)))
    return [*names, *(f"{variant.implementation}/{name}" for name in names)]


def _check_baseline(variant: Variant, variants: list[Variant]) -> None:
    """A one-core variant may inherit the key, which then means nothing."""
    name, operation = variant.settings.speedup_over, variant.settings.operation
    if name is None or variant.settings.threads == 1:
        return
    wanted = (variant.implementation, variant.curve_or_primitive, operation, 1)
    names = [
        other.name
        for other in variants
        if (
            other.implementation,
            other.curve_or_primitive,
            other.settings.operation,
            other.settings.threads,
        )
        == wanted
    ]
    if name not in names:
        hint = f"; {did_you_mean(name, names)}" if names else ""
        raise BadInput(
            f'"{variant.name}" names "{name}", which is no variant of "{variant.implementation}" '
            f"with threads = 1 on {variant.identity.curve_or_primitive} for {operation}{hint}"
        )


def _expand(
    manifest: Manifest, folder: str, tree: Tree, finder: Finder, roots: dict[str, Root]
) -> Iterator[Variant]:
    root = resolve(folder, manifest.root)
    if root is None or not is_within(folder, root):
        raise BadInput(
            f'root: "{manifest.root}" must be a folder of the archive that holds the manifest; '
            "pack that folder"
        )

    @cache  # since many variants share one long list
    def from_root(*paths: str) -> list[str]:
        return [posixpath.relpath(f"/{path}", f"/{root}") for path in paths]

    for settings, sources, curves_or_primitive in variant_specs(
        manifest, folder, root, tree, finder
    ):
        with about("include"):
            include = finder.folders(folder, root, settings.include)
        with about("vectors"):
            vectors = finder.files(folder, root, settings.vectors)
        with about("liberty"):
            libraries = finder.files(folder, root, [settings.liberty] if settings.liberty else [])
            if len(libraries) > 1:
                raise BadInput(f"it names {len(libraries)} files; give one")
        with about("build.outputs"):
            if build := settings.build:
                (finder.folders if build.command else finder.files)(folder, root, build.outputs)
        for curve_or_primitive in curves_or_primitive:
            yield Variant(
                implementation=manifest.name,
                kind=manifest.kind,
                curve_or_primitive=curve_or_primitive,
                settings=settings,
                folder=from_root(folder)[0],
                sources=from_root(*sources),
                include=from_root(*include),
                vectors=from_root(*vectors),
                liberty=next(iter(from_root(*libraries)), None),
                root=root,
                tree=tree,
                shared=roots.setdefault(root, Root(tree, root)),
            )
