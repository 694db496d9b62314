"""RTL submissions for tests, as trees of files."""

from pathlib import Path

from ladderboard.curves import find_curve
from ladderboard_cli.commands.new import example_files
from tests.support.submissions import manifest

WAIT = 60_000
PORTS = """input clk, rst, start, input [167:0] k, px, py,
  output reg done, output [167:0] qx, qy"""


def example(curve):
    files = example_files("example", find_curve(curve), "rtl")
    return {name: text.encode() for name, text in files.items()}


def timed(defines=None, **keys):
    """A core on K-163 whose count is known by construction, under other port names."""
    defaults = {
        "name": "timed",
        "kind": "rtl",
        "curve": "k163",
        "top": "timed",
        "core": "ladder",
        "ports": {"clk": "clock_i", "rst": "!reset_ni"},
        "tie": {"mode_i": 5},
        "defines": defines or {},
        "phases": ["early", "late"],
        "paper_phases": ["late"],
        "claims": ["constant-time"],
    }
    return example("k163") | {
        "timed.sv": Path(__file__).with_name("timed.sv").read_bytes(),
        "ladderboard.toml": manifest(**defaults | keys),
    }


def shell(body="", ports=PORTS, **keys):
    """A module with the contract's ports on K-163, whose body starts on line 3."""
    return {
        "top.sv": f"module top({ports});\n{body}\nendmodule\n".encode(),
        "ladderboard.toml": manifest(**{"name": "shell", "kind": "rtl", "curve": "k163"} | keys),
    }


def swapping_ladder(**defines):
    files = {name: text for name, text in example("k163").items() if name != "ladder.sv"}
    keys = {"name": "swapping", "kind": "rtl", "curve": "k163", "top": "swapping_ladder"}
    keys |= {"coordinates": "x", "defines": defines, "claims": ["regular", "hides-key", "blinded"]}
    return files | {
        "swapping_ladder.sv": Path(__file__).with_name("swapping_ladder.sv").read_bytes(),
        "ladderboard.toml": manifest(**keys),
    }
