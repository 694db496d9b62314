"""Sums of the powers of each sample: by NumPy, or several times faster where there is a `cc`."""

import ctypes
import subprocess
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

WORTH_COMPILING = 1 << 19
"""Samples in one block."""

_TILE_TRACES, _TILE_SAMPLES = 8, 4096  # so that a tile stays in the cache
_FLAGS = ("-O3", "-march=native", "-fopenmp-simd", "-shared", "-fPIC")
_C_TYPES = {np.dtype("f4"): "float", np.dtype("f8"): "double"} | {
    np.dtype(name): f"{name}_t" for name in ("int8", "uint8", "int16", "uint16", "int32")
}


def add_powers(sums: Floats, traces: NDArray[Any], rows: NDArray[np.intp], origin: Floats) -> None:
    """Adds the (i + 1)th power of these rows, less the origin, to `sums[i]`."""
    is_plain = traces.flags.aligned and traces.strides[1] == traces.itemsize
    is_suited = is_plain and traces.size >= WORTH_COMPILING and traces.dtype in _C_TYPES
    if is_suited and (compiled := _compiled(_C_TYPES[traces.dtype], len(sums))):
        starts = traces.ctypes.data + rows * traces.strides[0]
        compiled(starts.ctypes.data, len(rows), len(origin), origin.ctypes.data, sums.ctypes.data)
        return
    for top in range(0, len(rows), _TILE_TRACES):
        for left in range(0, len(origin), _TILE_SAMPLES):
            columns = slice(left, left + _TILE_SAMPLES)
            offsets = traces[rows[top : top + _TILE_TRACES], columns].astype(np.float64)
            offsets -= origin[columns]
            power = np.ones_like(offsets)
            for total in sums[:, columns]:
                power *= offsets
                total += power.sum(axis=0)


@cache
def _compiled(c_type: str, powers: int) -> Callable[..., None] | None:
    macros, source = (f"-DSAMPLE={c_type}", f"-DPOWERS={powers}"), Path(__file__).with_suffix(".c")
    try:
        with tempfile.TemporaryDirectory() as folder:
            command = ["cc", *_FLAGS, *macros, str(source), "-o", f"{folder}/sums.so"]
            subprocess.run(command, capture_output=True, check=True)
            function = ctypes.CDLL(f"{folder}/sums.so").add_powers
    except (OSError, subprocess.CalledProcessError):
        return None
    pointer, size = ctypes.c_void_p, ctypes.c_size_t
    function.argtypes, function.restype = (pointer, size, size, pointer, pointer), None
    return function
