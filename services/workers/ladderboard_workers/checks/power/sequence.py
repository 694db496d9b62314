"""Does the order or the number of operations depend on the key?"""

from itertools import islice

from ladderboard.report import SequenceTest
from ladderboard_workers.checks.power.lab import Lab
from ladderboard_workers.checks.subject import Budget

LEAST_SECRETS, MOST_SECRETS = 4, 16


def examine_sequence(lab: Lab, budget: Budget) -> SequenceTest:
    probe, seed = lab.probe, lab.base_seed
    for name, inputs in islice(lab.secrets(), MOST_SECRETS):
        if len(lab.surveys) >= LEAST_SECRETS and budget.left() <= 0:
            break
        lab.surveys[name] = inputs, probe.survey(inputs, seed)
    steps = {name: survey.steps for name, (_, survey) in lab.surveys.items()}
    test = SequenceTest(verdict="no-leak-found", traces=len(steps), steps=steps)
    (name, (inputs, survey)), *others = lab.surveys.items()
    for other_name, (other_inputs, other) in others:
        if lab.alike(survey, other):
            continue
        at, origin = probe.parting(inputs, other_inputs, seed) or (None, None)
        message = f"the secrets {name} and {other_name} take "
        if survey.steps == other.steps:
            message += "different paths"
        else:
            message += f"{survey.steps:,} and {other.steps:,} {probe.unit}"
        doubt = None
        if survey.declassified:
            doubt = "that may follow from what the code declassifies"
        elif probe.jitter and not lab.alike(survey, probe.survey(inputs, seed)):
            doubt = "one secret does not repeat its own length"
        found = {
            "at": at,
            "origin": origin,
            "message": f"{message}, but {doubt}" if doubt else message,
        }
        return test.model_copy(update=found | {"verdict": "inconclusive" if doubt else "leak"})
    return test
