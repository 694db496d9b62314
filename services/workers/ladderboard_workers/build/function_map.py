"""Which function of an ELF file an address belongs to, even if the file is stripped."""

import io
import re
from bisect import bisect_right
from typing import NamedTuple

import numpy as np
from elftools.common.exceptions import ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import Section

from ladderboard.text import printable, shorten

STUBS = "(stubs for shared libraries)"

_CLONE = re.compile(r"(?<=.)(\.(constprop|isra|part|cold|llvm|lto_priv|localalias)(\.\d+)*)+$")
_SYMBOL = np.dtype("u4,u1,u1,u2,u8,u8")
_NO_TYPE, _FUNCTION, _LOCAL = 0, 2, 0
_USUAL_INDEX = b"\x01\x1b\x03\x3b"  # its version, and 32-bit offsets


class Extent(NamedTuple):
    start: int
    name: str | None


class FunctionMap:
    """A function starts at a symbol, or at an entry of the unwind tables, which stripping keeps."""

    def __init__(self, content: bytes) -> None:
        """`content` is a 64-bit file. If it cannot be read, it has no functions."""
        self._names: dict[int, str | None] = {}
        self._labels: dict[int, str] = {}
        try:
            self._read(list(ELFFile(io.BytesIO(content)).iter_sections()))
        except (ELFError, ValueError, IndexError):
            self._names = {}
        self._starts = sorted(self._names)

    def at(self, address: int) -> Extent:
        index = bisect_right(self._starts, address)
        start = self._starts[index - 1] if index else 0
        name = self._names.get(start)
        return Extent(start, name and shorten(printable(_CLONE.sub("", name)), 200))

    def label(self, address: int) -> str | None:
        """A local label of assembly, which starts a function only if something calls it."""
        name = self._labels.get(address)
        return name and shorten(printable(name), 200)

    def _read(self, sections: list[Section]) -> None:
        by_name = {section.name: section for section in sections}
        code = {at for at, each in enumerate(sections) if each["sh_flags"] & SH_FLAGS.SHF_EXECINSTR}
        symbols: list[tuple[int, int, str]] = []
        if table := by_name.get(".symtab") or by_name.get(".dynsym"):
            symbols, self._labels = _symbols(table.data(), sections[table["sh_link"]].data(), code)
        symbols += [
            (section["sh_addr"], section["sh_size"], STUBS)
            for section in sections
            if section.name.startswith((".plt", ".iplt"))
        ]
        symbols.sort(key=lambda symbol: (symbol[0], -len(symbol[2])))  # the shortest alias wins
        starts = [start for start, _, _ in symbols]
        unnamed = [start + size for start, size, _ in symbols if size]
        if index := by_name.get(".eh_frame_hdr"):
            unnamed += _unwind_entries(index.data(), index["sh_addr"])
        for start in unnamed:
            before = bisect_right(starts, start)
            if not before or start >= sum(symbols[before - 1][:2]):
                self._names[start] = None
        self._names |= {start: name for start, _, name in symbols}


def _symbols(
    table: bytes, strings: bytes, code: set[int]
) -> tuple[list[tuple[int, int, str]], dict[int, str]]:
    """The functions and the local labels. Assembly may give a function no size, and no type.

    The table is read as an array, since pyelftools takes a second for a large library.
    """
    functions, labels = [], {}
    for at, info, _, section, start, size in np.frombuffer(table, _SYMBOL).tolist():
        if section in code and info & 15 in (_FUNCTION, _NO_TYPE):
            name = strings[at : strings.find(b"\0", at)].decode(errors="replace")
            if info & 15 == _FUNCTION or info >> 4 != _LOCAL:
                functions.append((start, size, name))
            elif not name.startswith("$"):  # by which AArch64 tells code from data
                labels[start] = name
    return functions, labels


def _unwind_entries(index: bytes, address: int) -> list[int]:
    if not index.startswith(_USUAL_INDEX):
        return []
    return [address + offset for offset in np.frombuffer(index, "<i4", offset=12)[::2].tolist()]
