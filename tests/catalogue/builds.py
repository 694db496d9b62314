"""Builds the catalogue from its manifests, without the service, and runs what it built."""

import platform
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
import tomli

HERE = Path(__file__).parent
REPOSITORY = HERE.parents[1]
IMPLS = REPOSITORY / "impls"
INCLUDE = REPOSITORY / "services/workers/ladderboard_workers/targets/native/include"

WARNINGS = ("-Wall", "-Wextra", "-Werror")
SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
IS_X86 = platform.machine() == "x86_64"


@dataclass(frozen=True)
class Toolchain:
    name: str
    compiler: str
    flags: tuple = ()
    native: str = "-march=native" if IS_X86 else "-mcpu=native"
    runner: tuple = ()

    def require(self):
        for program in (self.compiler, *self.runner[:1]):
            if not shutil.which(program):
                pytest.skip(f"{program} is not installed")


GCC = Toolchain("gcc", "gcc")
CLANG = Toolchain("clang", "clang")
SANITIZED = [replace(t, name=f"{t.name}-sanitized", flags=SANITIZERS) for t in (GCC, CLANG)]
ARM = Toolchain(
    "arm", "aarch64-linux-gnu-gcc", ("-static",), "-march=armv8-a+crypto", ("qemu-aarch64",)
)

LEAK_STATUS = 99
# Valgrind reads neither DWARF 5 from clang nor AVX-512, which the native flag may turn on.
MEMCHECK = [
    replace(
        toolchain,
        flags=("-gdwarf-4", "-DMEMCHECK"),
        native="-mpclmul" if IS_X86 else ARM.native,
        runner=("valgrind", "--quiet", f"--error-exitcode={LEAK_STATUS}"),
    )
    for toolchain in (GCC, CLANG)
]


@dataclass(frozen=True)
class Program:
    name: str
    sources: tuple
    flags: tuple = (f"-I{IMPLS / 'c'}",)
    portable: bool = False
    libraries: tuple = ()


@dataclass(frozen=True)
class Variant(Program):
    operation: str = "scalarmult"
    claims: tuple = ()
    known_refuted: tuple = ()


def name_of(parameter):
    return parameter.name


def expand(folder, patterns):
    return tuple(path.resolve() for pattern in patterns for path in sorted(folder.glob(pattern)))


def probe(source, *patterns, portable=False):
    """A program from this folder, with the catalogue's files that match the patterns."""
    name = Path(source).stem + ("-portable" if portable else "")
    return Program(name, (HERE / source, *expand(IMPLS / "c", patterns)), portable=portable)


def _variants(path):
    manifest = tomli.loads(path.read_text(encoding="utf-8"))
    for overrides in manifest.get("variants", [{"name": "default"}]):
        keys = manifest | overrides
        operation = keys.get("operation", "scalarmult")
        yield Variant(
            name=f"{manifest['name']}/{keys['name']}",
            sources=(HERE / "operation.c", *expand(path.parent, keys["sources"])),
            flags=(
                *keys.get("flags", ()),
                *(f"-I{path.parent / folder}" for folder in keys.get("include", ())),
                *(f"-D{name}={value}" for name, value in keys.get("defines", {}).items()),
                *([f"-DFIELD_OPERATION=lb_{operation}"] if operation.startswith("field") else []),
            ),
            portable=keys.get("cpu") == "portable",
            libraries=tuple(keys.get("libraries", ())),
            operation=operation,
            claims=tuple(keys.get("claims", ())),
            known_refuted=tuple(keys.get("known_refuted", ())),
        )


VARIANTS = [
    variant
    for folder in ("c", "baselines")
    for path in sorted((IMPLS / folder).glob("*/ladderboard.toml"))
    for variant in _variants(path)
]


def compile_command(program, toolchain, curve="K283"):
    return [
        toolchain.compiler,
        "-O2",
        *WARNINGS,
        *toolchain.flags,
        *([] if program.portable else [toolchain.native]),
        f"-DLB_CURVE_{curve}",
        "-DLB_ELEMENT_BYTES=36",
        "-DLB_SCALAR_BYTES=36",
        f"-I{INCLUDE}",
        *program.flags,
    ]


class Workshop:
    """Compiles each source once for each command line, as most programs share most files."""

    def __init__(self, folder):
        self._folder = folder
        self._outputs = {}

    def build(self, program, toolchain):
        toolchain.require()
        command = compile_command(program, toolchain)
        objects = [self._make(*command, "-c", source) for source in program.sources]
        return self._make(*command, *objects, *(f"-l{name}" for name in program.libraries))

    def execute(self, program, toolchain, records):
        command = [*toolchain.runner, self.build(program, toolchain)]
        return subprocess.run(command, input=b"".join(records), capture_output=True, timeout=120)

    def answers(self, program, toolchain, records):
        """The output of a clean run, in one equal part for each record."""
        result = self.execute(program, toolchain, records)
        assert result.returncode == 0, result.stderr.decode()
        return split(result.stdout, len(records))

    def _make(self, *command):
        if command not in self._outputs:
            output = self._folder / f"{len(self._outputs)}.o"
            result = subprocess.run([*command, "-o", output], capture_output=True, text=True)
            assert result.returncode == 0, result.stderr
            self._outputs[command] = output
        return self._outputs[command]


def split(data, parts):
    size, rest = divmod(len(data), parts)
    assert size and not rest, f"{len(data)} bytes are not {parts} answers"
    return [data[start : start + size] for start in range(0, len(data), size)]
