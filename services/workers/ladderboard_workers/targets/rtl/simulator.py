"""One sandboxed simulation of a design, which does one operation after another."""

import os
import struct
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from enum import IntEnum
from typing import NamedTuple

from ladderboard_workers.errors import Fault
from ladderboard_workers.sandbox import Policy, Sandbox
from ladderboard_workers.targets.rtl.ports import BUS_BITS

SIMULATOR = "simulator"

_BUS = BUS_BITS // 8
_INPUTS = ("k", "px", "py", "rnd")
_REQUEST = struct.Struct(f"<3Q{len(_INPUTS) * _BUS}s")
_REPLY = struct.Struct(f"<18Q{_BUS}s{_BUS}s")
_GRACE_SECONDS = 10


class Ending(IntEnum):
    DONE = 0
    DONE_TOO_SOON = 1
    OUT_OF_CYCLES = 2
    OUT_OF_TIME = 3


class Simulation(NamedTuple):
    """What one operation gave."""

    ending: Ending
    cycles: int
    phases: tuple[int, ...]
    """The cycles spent at each value of the phase port."""

    qx: int
    qy: int


class Simulator:
    def __init__(self, sandbox: Sandbox, policy: Policy, seed: int, *waveform: str) -> None:
        """With a seed of 0, every register starts at zero."""
        with ExitStack() as held, ExitStack() as handed_over:
            requests, self._requests = os.pipe()
            self._replies, replies = os.pipe()
            for ours, theirs in ((self._requests, requests), (self._replies, replies)):
                held.callback(os.close, ours)
                handed_over.callback(os.close, theirs)
            command = [f"./{SIMULATOR}", *map(str, (requests, replies, seed)), *waveform]
            self._process = held.enter_context(sandbox.start(command, policy, (requests, replies)))
            self._held = held.pop_all()

    def operate(
        self, inputs: Mapping[str, int], cycles: int, seconds: float, recorded_cycles: int = 0
    ) -> Simulation:
        """`cycles` and `seconds` are limits. Only a simulator's last operation is recorded."""
        values = b"".join(inputs.get(port, 0).to_bytes(_BUS, "little") for port in _INPUTS)
        request = _REQUEST.pack(cycles, int(1000 * seconds), recorded_cycles, values)
        with suppress(BrokenPipeError):  # the read tells what became of it
            os.write(self._requests, request)
        if not self._process.wait_readable(self._replies, seconds + _GRACE_SECONDS):
            raise Fault("timed-out", f"the simulation did not answer within {seconds:.0f} s")
        reply = os.read(self._replies, _REPLY.size)
        if len(reply) < _REPLY.size:
            self._process.ended_within(1)
            status, words = self._process.stop(), self._process.output()
            if "did not converge" in words:
                raise Fault("crashed", "the design oscillates, through a latch or its own clock")
            raise Fault("crashed", f"the simulation ended with status {status}\n{words}".strip())
        ending, count, *phases, qx, qy = _REPLY.unpack(reply)
        x, y = (int.from_bytes(bus, "little") for bus in (qx, qy))
        return Simulation(Ending(ending), count, tuple(phases), x, y)

    def close(self) -> None:
        self._held.close()
