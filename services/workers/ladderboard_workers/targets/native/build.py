"""A variant built for this machine."""

import hashlib
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from ladderboard.operations import Operation
from ladderboard.report import Build
from ladderboard.submission.variants import Variant
from ladderboard_workers.errors import EvaluationError, Fault
from ladderboard_workers.host import Host
from ladderboard_workers.sandbox import MIB, Children, Policy
from ladderboard_workers.targets.native.census import Census
from ladderboard_workers.targets.native.compiler import Compiler
from ladderboard_workers.targets.native.flags import compile_flags
from ladderboard_workers.targets.native.harness_code import LINK_FLAGS, harness_object
from ladderboard_workers.targets.native.program import PROGRAM, PerfEvent, Program
from ladderboard_workers.targets.native.workspace import workspace, write_files
from ladderboard_workers.toolchain import compiler_version

_MEMORY_BYTES = 1024 * MIB
_THREAD_BYTES = 128 * MIB  # address space for a thread's stack and its malloc arena
_BOOKKEEPING = (".eh_frame", ".got", ".plt", ".interp", ".sframe")


class NativeBuild:
    def __init__(self, variant: Variant, operation: Operation, host: Host, folder: Path) -> None:
        self._variant, self._operation, self._host = variant, operation, host
        self._program_folder = folder / "program"
        self._processes = count()
        self.census = Census(variant.settings.threads)
        flags = compile_flags(variant, host.processor)
        self._compiler = Compiler(variant, flags, host.sandbox, folder, harness_object(operation))
        self.description = Build(
            compiler=compiler_version(variant.settings.compiler),
            flags=flags,
            source_sha256=variant.source_sha256,
            isolation=host.sandbox.describe(),
        )

    def compile(self) -> None:
        self._compiler.compile(self._operation.seed)
        libraries = [f"-l{name}" for name in (*self._variant.settings.libraries, "m", "pthread")]
        binary = self._compiler.link([self._compiler.harness, *libraries, *LINK_FLAGS])
        write_files(self._program_folder, {PROGRAM: binary}, mode=0o555)
        sha256 = hashlib.sha256(binary).hexdigest()
        self.description = self.description.model_copy(update={"binary_sha256": sha256})

    def start(
        self, cpus: Sequence[int] = (), event: PerfEvent | None = None, *, watched: bool = False
    ) -> Program:
        """A fresh process. One to be timed has a core for each thread, and perhaps a counter.

        The census counts the threads of a process that is `watched`.
        """
        policy = Policy(
            cwd=self._program_folder,
            read=(self._program_folder,),
            children=Children.THREADS,
            memory_bytes=_MEMORY_BYTES + (self._variant.settings.threads - 1) * _THREAD_BYTES,
            core=cpus[0] if cpus else None,
            more_cores=tuple(cpus[1:]),
            patient=watched,
        )
        seed = self._operation.seed * 2048 + next(self._processes) & (1 << 64) - 1
        return Program(self._host.sandbox, policy, self._operation, seed, event, self.census)

    def section_bytes(self) -> tuple[int, int]:
        """Bytes with contents, and bytes of zeros, that the operation and lb_init reach.

        The objects are linked again, without the harness or any library.
        """
        roots = f"-Wl,--gc-sections,-e,lb_{self._operation.name},-u,lb_init"
        try:
            image = self._compiler.link(
                ["-nostdlib", "-static", roots, "-Wl,--unresolved-symbols=ignore-all"]
            )
            sections = [
                (section["sh_type"], section["sh_size"])
                for section in ELFFile(io.BytesIO(image)).iter_sections()
                if section["sh_flags"] & SH_FLAGS.SHF_ALLOC
                and not section.name.startswith(_BOOKKEEPING)
            ]
        except (Fault, ELFError) as error:
            raise EvaluationError(f"the code cannot be linked on its own: {error}") from error
        return (
            sum(size for kind, size in sections if kind == "SHT_PROGBITS"),
            sum(size for kind, size in sections if kind == "SHT_NOBITS"),
        )


@contextmanager
def native_build(variant: Variant, operation: Operation, host: Host) -> Iterator[NativeBuild]:
    with workspace() as folder:
        yield NativeBuild(variant, operation, host, folder)
