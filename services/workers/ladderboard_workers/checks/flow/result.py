"""Turns what `flow` saw at addresses into its result, on the submission's lines."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping

from ladderboard.report import Advisory, EngineRun, FlowFinding, FlowResult, Place, Unexamined
from ladderboard_workers.checks.flow.survey import Leak, Survey
from ladderboard_workers.checks.flow.witness import Witness
from ladderboard_workers.targets.flow_engine import FlowEngine
from ladderboard_workers.targets.flow_log import Site, Unhandled

MAX_LISTED = 200

_NO_TRACE = EngineRun(timed_binary=False, message="taint tracking has replaced the trace")
_NO_WITNESS = (
    "no two secrets that were tried differ here. Either few secrets do, or the secret cancels "
    "out in a way that the taint cannot see. If you are sure of the second, hide the public value "
    "from the compiler with a value barrier, or declassify it"
)
_NO_VALUES = "this engine sees no values, and so gives no witness"
_NEVER_READ = (
    "no call read a secret byte, so the compiler may have removed the code to be tested, or its "
    "secret comes from a source that is not followed, such as rand()"
)
_ONLY_ERRORS = "every call that was followed returned an error, unlike the calls that are timed"
_OTHER_BINARY = "the code that was followed is not the code that is timed"
_SUSPECTS = "lines depend on what may be the public key; crypto_declassify would settle that"
_DECISIONS = (
    "it branches on whether the tag is right, which its caller learns anyway; crypto_declassify "
    "on that one bit would settle it"
)
_SIDE_INPUTS = (
    "lines depend on data that may be secret or public, such as a global variable, a library's own "
    "randomness, or bytes that vary in both classes of a dudect harness. If that is secret, they "
    "leak; if it is not, declassify it or accept them"
)

Places = Mapping[Site, Place]


def flow_result(
    engine: FlowEngine,
    run: EngineRun,
    survey: Survey,
    witnesses: Mapping[Leak, Witness],
    on_public_key: Survey | None,
    on_the_side: set[Leak],
) -> FlowResult:
    """Suspects are the lines that `on_public_key` has too, tags' verdicts, and `on_the_side`."""
    gaps = list(dict.fromkeys(_gaps(engine, run, survey)))
    public_sites = [site for _, site in on_public_key.sightings] if on_public_key else []
    places = engine.locate(
        {site for _, site in survey.sightings}
        | {Site(gap.address, gap.callers) for gap in gaps}
        | {*survey.advisories, *survey.declassified, *public_sites}
    )
    public_lines = {_line(places[site]) for site in public_sites}
    decisions = survey.decisions()
    found = _findings(survey, survey.sightings.keys() - decisions - on_the_side, witnesses, places)
    findings = [finding for finding in found if _line(finding) not in public_lines]
    suspects = [finding for finding in found if _line(finding) in public_lines]
    why_suspect = _SUSPECTS if suspects else _SIDE_INPUTS if on_the_side else _DECISIONS
    suspects += [
        suspect.model_copy(update={"message": None})
        for suspect in _findings(survey, decisions | on_the_side, witnesses, places)
    ]
    unexamined = {
        (gap.reason, _line(place)): Unexamined(**dict(place), reason=gap.reason)
        for gap in gaps
        for place in [places[Site(gap.address, gap.callers)]]
    }
    advisories = {
        (mnemonic, _line(places[site])): Advisory(**dict(places[site]), instruction=mnemonic)
        for site, mnemonic in survey.advisories.items()
    }
    declassified = {repr(places[site]): places[site] for site in survey.declassified}
    message = gaps[0].reason if gaps else why_suspect if suspects else None
    counted = max(survey.instructions, default=0) if survey.executed else None
    summary = {"secrets": len(survey.calls), "instructions": counted, "message": message}
    result = FlowResult(
        verdict="inconclusive",
        engines=["taint"] if findings or not message else [],
        findings=[],
        more_findings=len(findings[MAX_LISTED:]),
        suspects=suspects[:MAX_LISTED],
        unexamined=list(unexamined.values())[:MAX_LISTED],
        advisories=list(advisories.values())[:MAX_LISTED],
        unreached=engine.unreached(survey.executed)[:MAX_LISTED],
        declassified=list(declassified.values())[:MAX_LISTED],
        taint=run.model_copy(update=summary),
        trace=_NO_TRACE,
    )
    return result.with_findings(findings[:MAX_LISTED])


def _gaps(engine: FlowEngine, run: EngineRun, survey: Survey) -> Iterator[Unhandled]:
    """Everything that keeps finding nothing from meaning that there is nothing."""
    yield from survey.unhandled
    yield from map(Unhandled, survey.plan.gaps)
    if not (survey.secret_read or survey.unhandled):
        yield Unhandled(_NEVER_READ)
    if not (survey.succeeded or survey.unhandled):
        yield Unhandled(_ONLY_ERRORS)
    if not run.timed_binary:
        yield Unhandled(_OTHER_BINARY)
    yield from engine.blind_spots()


def _findings(
    survey: Survey, leaks: Container[Leak], witnesses: Mapping[Leak, Witness], places: Places
) -> list[FlowFinding]:
    """One for each kind and line, in the order in which they were met."""
    by_line: dict[tuple[object, ...], FlowFinding] = {}
    callees: dict[tuple[object, ...], set[str]] = defaultdict(set)
    for leak in (leak for leak in survey.sightings if leak in leaks):
        seen, witness, place = survey.sightings[leak].finding, witnesses.get(leak), places[leak[1]]
        finding = FlowFinding(
            **dict(place),
            kind=seen.kind,
            engines=["taint"],
            instruction=seen.mnemonic or None,
            witness=witness and witness.values,
            witness_of=witness and witness.of,
            message=None if witness else _NO_WITNESS if seen.values.count else _NO_VALUES,
        )
        key = (seen.kind, *_line(place))
        by_line[key] = max(by_line.get(key, finding), finding, key=_fullness)
        if callee := _callee(place):
            callees[key].add(callee)
    return [
        finding.model_copy(update={"callees": sorted(callees[key])})
        for key, finding in by_line.items()
    ]


def _callee(place: Place) -> str | None:
    """Name the function without lines that it is in, but not by an offset in a shared library."""
    if not (place.file and place.stack) or place.stack[0].file:
        return None
    name = place.stack[0].function or ""
    return None if "+0x" in name else name.partition(".")[0]  # a compiler's clone is f.isra.0, say


def _fullness(finding: FlowFinding) -> tuple[bool, int]:
    return bool(finding.witness), sum(bool(frame.file) for frame in finding.stack)


def _line(place: Place) -> tuple[object, ...]:
    return (place.file, place.line) if place.file else (place.function,)
