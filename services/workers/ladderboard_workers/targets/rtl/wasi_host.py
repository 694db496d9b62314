"""Runs Yosys, which is WebAssembly. The system's Python runs this file, and has only wasmtime.

wasi_host.py compile YOSYS.wasm PRODUCT
wasi_host.py run DESCRIPTOR MEMORY_BYTES FOLDER:SEEN_AS,... ARGUMENT...
"""

import mmap
import sys
from pathlib import Path

import wasmtime

TRAPPED = 70


def compile_module(source: str, product: str) -> int:
    module = wasmtime.Module(_engine(), Path(source).read_bytes())
    Path(product).write_bytes(module.serialize())
    return 0


def run(descriptor: str, memory_bytes: str, mounts: str, *arguments: str) -> int:
    engine = _engine()
    module = _load(engine, int(descriptor))
    wasi = wasmtime.WasiConfig()
    wasi.argv = ["yosys", *arguments]
    wasi.inherit_stdout()
    wasi.inherit_stderr()
    for mount in mounts.split(","):
        wasi.preopen_dir(*mount.split(":"))  # type: ignore[arg-type]
    store, linker = wasmtime.Store(engine), wasmtime.Linker(engine)
    store.set_limits(memory_size=int(memory_bytes))
    store.set_wasi(wasi)
    linker.define_wasi()
    start = linker.instantiate(store, module).exports(store)["_start"]
    assert isinstance(start, wasmtime.Func)
    try:
        start(store)
    except wasmtime.ExitTrap as ending:
        return int(ending.code)
    except (wasmtime.Trap, wasmtime.WasmtimeError):
        return TRAPPED
    return 0


def _load(engine: wasmtime.Engine, descriptor: int) -> wasmtime.Module:
    """Mapping it by name saves three copies of 230 MB, but a sandbox may have no /proc."""
    try:
        return wasmtime.Module.deserialize_file(engine, f"/proc/self/fd/{descriptor}")
    except wasmtime.WasmtimeError:
        with mmap.mmap(descriptor, 0, prot=mmap.PROT_READ) as compiled:
            return wasmtime.Module.deserialize(engine, bytearray(compiled))


def _engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    config.wasm_exceptions = True
    config.memory_init_cow = False  # it needs memfd, which the sandbox denies
    return wasmtime.Engine(config)


if __name__ == "__main__":
    sys.exit((compile_module if sys.argv[1] == "compile" else run)(*sys.argv[2:]))
