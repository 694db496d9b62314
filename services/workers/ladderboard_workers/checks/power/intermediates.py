"""Does a value depend on the key and the point jointly, as differential power analysis needs?"""

from collections.abc import Sequence
from functools import partial

from ladderboard.report import SampleTest
from ladderboard_workers.checks.power.contrast import ENOUGH_ROUNDS, Class, contrast
from ladderboard_workers.checks.power.lab import Lab
from ladderboard_workers.checks.power.windows import NoWindow, choose_window
from ladderboard_workers.checks.subject import Budget
from ladderboard_workers.targets.probe import Inputs, Window

TAIL = 0.05
"""The end of an operation is left out, since its result is public."""

MORE_PAIRS = 4

_SIGNS = (1, -1, -1, 1)
_WANTED_TRACES = 8 * 3 * ENOUGH_ROUNDS


def examine_intermediates(lab: Lab, budget: Budget) -> SampleTest:
    cells = _crossed(lab, lab.keys, (lab.base, lab.draw()))
    try:
        if lab.operation.arguments == lab.operation.secrets:
            raise NoWindow("the operation has no public input to vary")
        end = lab.extent - int(TAIL * lab.extent)
        window = choose_window(lab, cells, _SIGNS, end, budget.left() / _WANTED_TRACES)
    except NoWindow as reason:
        return SampleTest(verdict="inconclusive", traces=0, message=str(reason))
    test, _ = contrast(lab, _constant(cells), _SIGNS, window, Budget(budget.left() * 2 / 3))
    # Two keys or points may agree throughout a short window, so others get a brief look.
    for _ in range(MORE_PAIRS):
        if test.at is not None or budget.left() <= 0:
            break
        others = _crossed(lab, (lab.draw(), lab.draw()), (lab.draw(), lab.draw()))
        look, _ = contrast(lab, _constant(others), _SIGNS, window, budget, briefly=True)
        if look.at is not None:
            test, cells = look, others
    doubt = None
    if test.verdict == "leak" and _draws_random_bits(lab, window) and not _in_step(lab, cells):
        doubt = "the traces of different inputs may be out of step, which alone would give this t"
    elif test.verdict == "no-leak-found" and not _is_known_to_matter(lab):
        doubt = (
            "key and point may not meet in this window; choose it with power_window or lb_trigger"
        )
    return test.model_copy(update={"verdict": "inconclusive", "message": doubt}) if doubt else test


def _crossed(lab: Lab, keys: Sequence[Inputs], points: Sequence[Inputs]) -> list[Inputs]:
    return [lab.mixed(key, point) for key in keys for point in points]


def _constant(cells: list[Inputs]) -> list[Class]:
    return [partial(tuple, inputs) for inputs in cells]


def _draws_random_bits(lab: Lab, window: Window) -> bool:
    """Code that does not cannot be blinded. A board's noise hides whether it does."""
    return lab.repeatable_trace(lab.keys[0], window) is None


def _in_step(lab: Lab, cells: list[Inputs]) -> bool:
    """Without paths, equal lengths show it only if no secret changes the length."""
    first, *others = (lab.probe.survey(inputs, lab.base_seed) for inputs in cells)
    return bool(first.path or lab.is_regular) and all(lab.alike(first, other) for other in others)


def _is_known_to_matter(lab: Lab) -> bool:
    return bool(not lab.probe.jitter or lab.chosen_window or lab.probe.triggered)
