"""From the addresses of samples to the names of functions."""

from collections import Counter
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

from ladderboard.report import Frame
from ladderboard.text import printable, shorten
from ladderboard_workers.build.elf import Binary
from ladderboard_workers.build.function_map import Extent, FunctionMap
from ladderboard_workers.build.symbolize import frames_at
from ladderboard_workers.sandbox.policy import SYSTEM_FILES
from ladderboard_workers.targets.base import BuildRequest
from ladderboard_workers.targets.native.profile.samples import Address, Sample
from ladderboard_workers.targets.profiler import UNKNOWN_CALLERS, Function, Stack

HARNESS = ("call_sampled", "call_submission")

_MANGLED = ("_Z", "_R")


class Names:
    def __init__(self, request: BuildRequest, binary: Binary) -> None:
        """`binary` has the timed code, with its debugging data if there are any."""
        self._request, self.binary, self._own = request, binary, FunctionMap(binary.content)
        self._frames: dict[int, list[Frame]] = {}
        self.known: dict[Address, str] = {}
        """Names for functions that have no symbol."""

        self._called: set[Address] = set()
        """Where functions start that have neither a function's symbol nor an unwind table."""

    def functions(self, addresses: Collection[Address]) -> dict[Address, Stack]:
        """The function at each address, and then those that were inlined there."""
        own = {at.linked for at in addresses if at.library == ""} - self._frames.keys()
        sources, sandbox = self._request.inputs.sources, self._request.host.sandbox
        self._frames |= {at: [] for at in own} | frames_at(own, self.binary, sources, sandbox)
        return {address: self._at(address) for address in addresses}

    def function(self, address: Address) -> str:
        start = self._start(address)
        name = self._extent(start).name or ""
        if name.startswith(_MANGLED):
            return self.functions([start])[start][0].name
        return self._at(start)[0].name

    def stacks(self, samples: Mapping[Sample, int]) -> Counter[Stack]:
        """Leaves out the harness's frames, and the samples that fell in them."""
        self._called |= {called for sample in samples for _, called in sample.searched}
        functions = self.functions({at for sample in samples for at in sample.addresses})
        stacks = Counter[Stack]()
        for (addresses, searched), count in samples.items():
            if functions[addresses[0]][0].name in HARNESS:
                continue
            # A search may have come upon the return address of a call that is long over.
            lost = [
                index
                for index, called in searched
                if self._start(called) != self._start(addresses[index - 1])
            ]
            frames = [functions[at] for at in reversed(addresses[: min(lost, default=None)])]
            stack = [each for frame in frames if frame[0].name not in HARNESS for each in frame]
            if lost and stack[0].name != self._request.operation.symbol:
                stack.insert(0, UNKNOWN_CALLERS)
            stacks[tuple(stack)] += count
        return stacks

    def _map(self, library: str | None) -> FunctionMap:
        return self._own if library == "" else _library_map(library or "")

    def _extent(self, address: Address) -> Extent:
        functions = self._map(address.library)
        extent = functions.at(address.linked)
        later = [
            Extent(linked, functions.label(linked))
            for library, linked in self._called
            if library == address.library and extent.start < linked <= address.linked
        ]
        return max((each for each in later if each.name or not extent.name), default=extent)

    def _start(self, address: Address) -> Address:
        return address._replace(linked=self._extent(address).start)

    def _at(self, address: Address) -> Stack:
        if address.library is None:
            return (Function("(code made at run time)"),)
        start, name = self._extent(address)
        *inlined, outer = (not address.library and self._frames.get(address.linked)) or [Frame()]
        if name and name.startswith(_MANGLED):
            name = outer.function or name
        file = shorten(printable(Path(address.library).name), 100) or "program"
        name = name or self.known.get(Address(address.library, start))
        # Frames without a file of the submission are intrinsics and the like.
        return (
            Function(name or (f"{file}+{start:#x}" if start else file)),
            *(Function(at.function, True) for at in reversed(inlined) if at.function and at.file),
        )


@cache
def _library_map(path: str) -> FunctionMap:
    """The program named the path, so it may lie. Only the system's libraries are read."""
    try:
        file = Path(path).resolve()
        is_library = file.is_file() and any(map(file.is_relative_to, SYSTEM_FILES))
        return FunctionMap(file.read_bytes() if is_library else b"")
    except (OSError, ValueError):
        return FunctionMap(b"")
