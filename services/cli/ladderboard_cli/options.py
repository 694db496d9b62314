"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Paths = Annotated[
    list[Path], Argument(metavar="PATH", help="Folders or manifests, or one archive.")
]
Variants = Annotated[
    list[str] | None,
    Option(
        "--variant", metavar="GLOB", help="Only these names, or implementation/name. Repeatable."
    ),
]
Curves = Annotated[
    list[str] | None,
    Option("--curve", metavar="ID", help="Only this curve or primitive. Repeatable."),
]
Matrix = Annotated[
    bool,
    Option("--matrix", help="Build with each gcc and clang, at -O0, -O1, -O2, -O3 and -Os."),
]
Compiler = Annotated[
    str | None, Option("--compiler", metavar="NAME", help="In place of the manifest's.")
]
Flags = Annotated[
    str | None, Option("--flags", metavar="FLAGS", help='In place of the manifest\'s, as "-O3 -g".')
]
Target = Annotated[
    str | None,
    Option("--target", metavar="NAME", help="native or cortex-m4, in place of the manifest's."),
]
Checks = Annotated[
    list[str] | None,
    Option(
        "--checks",
        metavar="A,B",
        help="Of verify, bench, size, timing, flow, power and faults. Default: the first five.",
    ),
]
Profile = Annotated[
    str,
    Option(
        "--profile",
        metavar="NAME",
        help="quick (5 s a variant), standard (30 s) or thorough (15 min).",
    ),
]
Budget = Annotated[
    float | None, Option("--budget", metavar="SECONDS", help="In place of the profile's time.")
]
Seed = Annotated[
    int | None, Option("--seed", metavar="N", help="Repeats the inputs of an earlier run.")
]
Board = Annotated[bool, Option("--board", help="Add power, and measure it on a ChipWhisperer.")]
Strict = Annotated[
    bool, Option("--strict", help="Exit with 3 if a check was skipped or inconclusive.")
]
Markdown = Annotated[
    Path | None, Option("--markdown", metavar="FILE", help="Write a summary in Markdown.")
]
Junit = Annotated[Path | None, Option("--junit", metavar="FILE", help="Write JUnit XML.")]
Sarif = Annotated[
    Path | None, Option("--sarif", metavar="FILE", help="Write the findings of flow as SARIF.")
]
Verbose = Annotated[
    bool, Option("--verbose", "-v", help="Print every finding and figure, and not the first few.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON document, and nothing else.")]
Data = Annotated[
    Path, Option("--data", metavar="DIR", help="Where results and the admin token are kept.")
]
Port = Annotated[int, Option("--port", min=0, max=65535, help="0 takes any free port.")]
Host = Annotated[str, Option("--host", help="The address to listen on.")]
