"""The `flow` check: the lines where a branch, an address or a division depends on a secret."""

from contextlib import closing
from itertools import chain

from ladderboard_workers.adapters.flow_plan import FLOW_SEED
from ladderboard_workers.budget import Budget
from ladderboard_workers.checks.context import CheckOutput, Context
from ladderboard_workers.checks.flow.accepted import with_accepted
from ladderboard_workers.checks.flow.calls import known_answers, plan_of
from ladderboard_workers.checks.flow.result import flow_result
from ladderboard_workers.checks.flow.side_inputs import on_maybe_secret, on_side_inputs
from ladderboard_workers.checks.flow.survey import Survey
from ladderboard_workers.checks.flow.witness import WitnessSearch
from ladderboard_workers.errors import NotApplicable
from ladderboard_workers.targets.base import Missing, require
from ladderboard_workers.targets.flow_engine import FlowEngine
from ladderboard_workers.targets.flow_log import Unhandled

# Its work is bounded in instructions and not in seconds, so that load cannot change a verdict.
BASE_INSTRUCTIONS = 24_000_000
KNOWN_ANSWER_INSTRUCTIONS = 300_000_000
OWED_INSTRUCTIONS = 2_000_000_000
INSTRUCTIONS_PER_BUDGET_SECOND = 10_000_000

_NARROW_CLAIMS = {"constant-branch", "constant-index"}
_LENGTHS_LEFT = (
    "its calls are too long to follow with a message of every length, and one of the others may "
    "take a path that no call took; a larger budget follows more"
)


def flow(context: Context, budget: Budget) -> CheckOutput:
    operation = context.operation
    no_secret = NotApplicable(f"{operation.symbol} has no secret")
    if not operation.secrets and (
        not operation.may_draw_secrets or isinstance(context.instruments.flow, Missing)
    ):
        raise no_secret
    engine = require(context.instruments.flow)
    run = engine.describe()
    with closing(engine.session(FLOW_SEED)) as session:
        survey = Survey(context, operation, session, plan_of(context, operation, session.prepare))
        _follow_calls(context, engine, survey)
        if not (operation.secrets or survey.secret_read or survey.sightings or survey.unhandled):
            raise no_secret
        search = WitnessSearch(context, engine, survey, BASE_INSTRUCTIONS / engine.slowdown)
        witnesses = search.search(survey.sightings)
    on_public_key = _survey_of_public_key(context, engine) if survey.sightings else None
    on_the_side = on_side_inputs(context, engine, survey, witnesses)
    further = on_maybe_secret(context, engine, survey)
    survey.sightings |= further
    on_the_side |= further.keys()
    result = flow_result(engine, run, survey, witnesses, on_public_key, on_the_side)
    variant = context.variant
    return CheckOutput(with_accepted(result, variant.settings.accepted, variant.folder))


def _follow_calls(context: Context, engine: FlowEngine, survey: Survey) -> None:
    """Follows the plan and the known answers, and goes on while a path has not been taken."""
    calls = iter(survey.plan.calls)
    waiting = survey.follow(calls, BASE_INSTRUCTIONS / engine.slowdown)
    allowed = sum(survey.instructions) + KNOWN_ANSWER_INSTRUCTIONS / engine.slowdown
    survey.follow(known_answers(context), allowed)
    limit = INSTRUCTIONS_PER_BUDGET_SECOND * context.budget_seconds / engine.slowdown
    settings = context.variant.settings
    # A finding may be known or accepted, or be of a kind that a narrower claim allows.
    any_leak_settles = not (
        context.all_findings or settings.accepted or _NARROW_CLAIMS.intersection(settings.claims)
    )
    while waiting and not (survey.has_leak and any_leak_settles):
        spent = sum(survey.instructions)
        most = max(limit, OWED_INSTRUCTIONS / engine.slowdown) if waiting.owed else limit
        if (spent >= most and not waiting.owed) or not _may_have_untaken_path(
            context, engine, survey
        ):
            return
        if spent >= most:
            survey.unhandled.append(Unhandled(_LENGTHS_LEFT))
            return
        waiting = survey.follow(chain([waiting], calls), min(2 * spent, most))


def _may_have_untaken_path(context: Context, engine: FlowEngine, survey: Survey) -> bool:
    """Libraries may have no lines, and then nothing tells that all their paths were taken."""
    settings = context.variant.settings
    return bool(settings.build or settings.all_libraries) or any(
        lines.extent != "function" for lines in engine.unreached(survey.executed)
    )


def _survey_of_public_key(context: Context, engine: FlowEngine) -> Survey | None:
    """For key generation: what depends on the public key in the function that uses it."""
    if not (consumer := context.operation.public_key_consumer):
        return None
    with closing(engine.session(FLOW_SEED)) as session:
        survey = Survey(context, consumer, session, plan_of(context, consumer, session.prepare))
        survey.follow(survey.plan.calls, BASE_INSTRUCTIONS / engine.slowdown)
    return survey
