"""Submissions for tests and benchmarks, as trees of files."""

import json
from pathlib import Path

from ladderboard.plan import make_plan
from ladderboard.submission.folders import gather
from ladderboard.submission.variants import read_variants, select
from ladderboard_workers.evaluate import evaluate
from ladderboard_workers.host import this_host

ROOT = Path(__file__).parents[2]
IMPLS = ROOT / "impls"
NIST = ROOT.parent / "shared" / "nist"


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def manifest(**keys):
    return "".join(f"{key} = {toml(value)}\n" for key, value in keys.items()).encode()


def planted(*, init=None, before=None, after=None, **keys):
    """The catalogue's ladder with C planted around each call. Other keys go to the manifest."""
    tree, _ = gather([IMPLS / "c" / "montgomery-ladder"])
    [ladder] = select(read_variants(tree), ["montgomery-ladder/default"], ["k283"])
    wanted = ("field/", "curve/", "montgomery-ladder/scalarmult.c")
    files = {path: data for path, data in tree.items() if path.startswith(wanted)}
    code = {"INIT": init, "BEFORE": before, "AFTER": after}
    defaults = {
        "name": "planted",
        "curve": "k283",
        "sources": ["planted.c", "all.c"],
        "include": ["."],
        "defines": {"lb_scalarmult": "sound_scalarmult"} | {k: v for k, v in code.items() if v},
    }
    # One unit builds in half the time of six.
    units = "".join(f'#include "{path}"\n' for path in ladder.sources)
    return files | {
        "all.c": units.encode(),
        "planted.c": Path(__file__).with_name("planted.c").read_bytes(),
        "ladderboard.toml": manifest(**defaults | keys),
    }


def catalogue(folder):
    return gather([IMPLS / folder])[0]


def write(folder, tree):
    for path, data in tree.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    return folder


def evaluated(tree, checks="verify", *, budget=5, seed=7, host=None, index=0):
    """The report and the raw samples of one variant."""
    plan = make_plan([checks], budget=budget, seed=seed)
    return evaluate(read_variants(tree)[index], plan, host or this_host())
