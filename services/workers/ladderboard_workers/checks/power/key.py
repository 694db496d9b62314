"""Does a sample depend on the key alone? Most do, so an attack says how much that gives away."""

from functools import partial

import numpy as np

from ladderboard.report import KeyTest, SampleTest
from ladderboard_leakage.profiling import Bits, bits_recovered, profile
from ladderboard_workers.checks.power.contrast import Recording, contrast
from ladderboard_workers.checks.power.lab import Lab
from ladderboard_workers.checks.power.windows import NoWindow, choose_window
from ladderboard_workers.checks.subject import Budget, as_npz
from ladderboard_workers.targets.probe import Inputs, Window

PROFILES = (128, 256, 512, 2048)
LEAST_PROFILE = 64
ATTACKS = (1, 2, 4, 8, 16, 32)
LEAKING_BITS = 16
KEPT_SAMPLES = 1 << 14

_WANTED_TRACES = 350
_MOST_PROFILE_BYTES = 512 << 20


def examine_key(lab: Lab, budget: Budget) -> tuple[KeyTest, bytes | None]:
    """The result, and the first traces as an .npz."""
    try:
        window = choose_window(lab, lab.keys, (1, -1), lab.extent, budget.left() / _WANTED_TRACES)
    except NoWindow as reason:
        return KeyTest(verdict="inconclusive", traces=0, message=str(reason)), None
    classes = [partial(_with_any_point, lab, secret) for secret in lab.keys]
    found, recordings = contrast(lab, classes, (1, -1), window, Budget(budget.left() / 3))
    attack = _attack(lab, window, budget)
    test = KeyTest(**dict(found) | attack)
    if not attack:
        lack = (
            f"the budget allowed no attack, which needs {LEAST_PROFILE + ATTACKS[-1]} more traces"
        )
        test = test.model_copy(update={"message": test.message or lack})
    elif attack["bits_recovered"] >= LEAKING_BITS:
        test = test.model_copy(update={"verdict": "leak", "message": None})
    return test, _as_capture(lab, recordings, found, window)


def _with_any_point(lab: Lab, secret: Inputs) -> Inputs:
    return lab.mixed(secret, lab.draw())


def _bits(inputs: Inputs) -> Bits:
    """Of the first secret."""
    return np.unpackbits(np.frombuffer(inputs[0], np.uint8))


def _attack(lab: Lab, window: Window, budget: Budget) -> dict[str, int]:
    """The profile grows until the whole key is read, or the time is spent."""
    unseen, keys, outcome = lab.draw(), list[Bits](), dict[str, int]()
    most = min(PROFILES[-1], _MOST_PROFILE_BYTES // (2 * window.length))
    traces = np.zeros((ATTACKS[-1] + most, window.length), np.uint16)
    victim, known = traces[: ATTACKS[-1]], traces[ATTACKS[-1] :]
    for row in victim:
        if budget.left() <= 0:
            return outcome
        row[:] = lab.probe.record(_with_any_point(lab, unseen), lab.seed(), window)
    for size in sorted({min(each, most) for each in PROFILES}):
        while len(keys) < size and budget.left() > 0:
            known[len(keys)] = lab.probe.record(inputs := lab.draw(), lab.seed(), window)
            keys.append(_bits(inputs))
        if len(keys) < LEAST_PROFILE or len(keys) == outcome.get("profiling_traces"):
            break
        templates = profile(known[: len(keys)], np.array(keys))
        scores = {n: bits_recovered(templates, victim[:n], _bits(unseen)) for n in ATTACKS}
        needed = max(scores, key=scores.__getitem__)
        outcome = {
            "key_bits": int(np.ptp(keys, axis=0).sum()),
            "bits_recovered": scores[needed],
            "profiling_traces": len(keys),
        } | ({"traces_needed": needed} if scores[needed] else {})
        if scores[needed] >= outcome["key_bits"]:
            break
    return outcome


def _as_capture(lab: Lab, recordings: list[Recording], test: SampleTest, window: Window) -> bytes:
    """The samples around the leak, in the form that `ladderboard traces` reads."""
    centre = 0 if test.at is None else test.at - window.first
    start = max(min(centre - KEPT_SAMPLES // 2, window.length - KEPT_SAMPLES), 0)
    is_secret = [name in lab.operation.secrets for name in lab.operation.arguments]

    def column(*, secret: bool) -> Bits:
        chosen = (zip(each.inputs, is_secret, strict=True) for each in recordings)
        rows = [b"".join(value for value, kind in call if kind == secret) for call in chosen]
        return np.array([list(row) for row in rows], np.uint8)

    return as_npz(
        traces=np.array([each.samples[start : start + KEPT_SAMPLES] for each in recordings]),
        groups=np.array([each.group for each in recordings], np.uint8),
        keys=column(secret=True),
        plaintexts=column(secret=False),
        first=np.array(window.first + start),
    )
