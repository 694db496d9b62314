"""Tells apart the findings that rest on data which may be secret or public.

Code that prepares its own inputs may keep data on the side, such as a key in a global variable.
That is marked, since it may be secret, but it may as well be a public key. Libraries draw
randomness for their own ends too, such as the canary of libsodium's allocator. And bytes that vary
alike in both classes of a dudect harness may be a key, or a nonce.
"""

from collections.abc import Mapping
from contextlib import closing
from itertools import islice
from math import inf

from ladderboard.report import Place
from ladderboard_workers.adapters.flow_plan import FLOW_SEED, Secrets
from ladderboard_workers.checks.context import Context
from ladderboard_workers.checks.flow.calls import plan_of
from ladderboard_workers.checks.flow.survey import Leak, Sighting, Survey
from ladderboard_workers.checks.flow.witness import RANDOMNESS, Witness
from ladderboard_workers.targets.flow_engine import FlowEngine


def on_side_inputs(
    context: Context, engine: FlowEngine, survey: Survey, witnesses: Mapping[Leak, Witness]
) -> set[Leak]:
    """The findings without a witness that come again when no argument is marked."""
    operation = survey.operation
    # A dudect harness does not say that what it draws during a call is secret.
    proven = {
        leak
        for leak, witness in witnesses.items()
        if not (operation.chooses_groups and witness.of == RANDOMNESS)
    }
    doubtful = survey.sightings.keys() - proven
    if doubtful and not operation.prepares:
        places = engine.locate({site for _, site in doubtful})
        doubtful = {leak for leak in doubtful if _is_in_library(places[leak[1]])}
    if not doubtful:
        return set()
    last = max(survey.sightings[leak].number for leak in doubtful)
    return doubtful & _followed_again(context, engine, {}, last + 1).sightings.keys()


def on_maybe_secret(context: Context, engine: FlowEngine, survey: Survey) -> dict[Leak, Sighting]:
    """The further findings that there would be if the plan's `maybe_secret` were secret."""
    if not (secrets := survey.plan.maybe_secret):
        return {}
    sightings = _followed_again(context, engine, secrets, len(survey.calls)).sightings
    return {leak: seen for leak, seen in sightings.items() if leak not in survey.sightings}


def _followed_again(context: Context, engine: FlowEngine, secrets: Secrets, calls: int) -> Survey:
    with closing(engine.session(FLOW_SEED)) as session:
        plan = plan_of(context, context.operation, session.prepare)._replace(secrets=secrets)
        survey = Survey(context, context.operation, session, plan)
        survey.follow(islice(plan.calls, calls), inf)
    return survey


def _is_in_library(place: Place) -> bool:
    return bool(place.file and not place.stack[0].file)
