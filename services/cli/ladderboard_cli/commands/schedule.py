"""ladderboard schedule"""

import time
from collections.abc import Callable
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any
from uuid import UUID

import typer
from typer import Argument, Option

from ladderboard.errors import BadInput, did_you_mean
from ladderboard.exit_status import ExitStatus, exit_status
from ladderboard.report import Identity
from ladderboard.submission.folders import gather
from ladderboard.text import decode, printable
from ladderboard_cli import options
from ladderboard_cli.commands.common import ask, conclude, every_item
from ladderboard_cli.output import paragraphs, print_json, progress_lines, say

app = typer.Typer(
    help="Manage scheduled runs and their alerts.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Which = Annotated[str, Argument(metavar="SCHEDULE", help="Its name or id.")]
Cron = Annotated[str | None, Option(help='Five fields, as in "30 2 * * *".')]
Zone = Annotated[str | None, Option("--timezone", help="Such as Europe/Paris. Default: UTC.")]
Git = Annotated[str | None, Option(metavar="URL", help="The repository to watch.")]
Ref = Annotated[str | None, Option(help="Its branch or tag. Default: HEAD.")]
Folder = Annotated[str | None, Option("--path", help="The folder in it with the manifests.")]
TokenFile = Annotated[
    str | None, Option("--token-file", metavar="FILE", help="Holds a token that may read it.")
]
DeployKey = Annotated[
    str | None, Option(metavar="FILE", help="A private SSH key that may read it.")
]
HostKey = Annotated[
    str | None, Option(metavar="FILE", help="What ssh-keyscan prints for its host.")
]
Implementations = Annotated[
    list[str] | None,
    Option(
        "--implementation", metavar="GLOB", help="Submitted ones, in place of --git. Repeatable."
    ),
]
Overlay = Annotated[
    str | None, Option(metavar="DIR", help="A manifest and wrapper for commits with none.")
]
Matrix = Annotated[bool | None, Option(help="Build with each gcc and clang, at each level.")]
Profile = Annotated[str | None, Option(help="quick, standard or thorough.")]
Testbeds = Annotated[
    list[str] | None, Option("--testbed", metavar="ID", help="Run on each of these. Repeatable.")
]
Percent = Annotated[
    list[str] | None, Option(metavar="[NAME=]PERCENT", help="For all, or for NAME. Repeatable.")
]
Private = Annotated[bool | None, Option("--private/--public", help="Hide it, its runs and alerts.")]
Webhook = Annotated[str | None, Option(metavar="URL", help='Where to post alerts, or "".')]


_SHARED_OPTIONS = {
    "cron": Cron,
    "timezone": Zone,
    "git": Git,
    "ref": Ref,
    "path": Folder,
    "token": TokenFile,
    "deploy_key": DeployKey,
    "host_key": HostKey,
    "implementations": Implementations,
    "overlay": Overlay,
    "variant": options.Variants,
    "curve": options.Curves,
    "matrix": Matrix,
    "compiler": options.Compiler,
    "flags": options.Flags,
    "target": options.Target,
    "checks": options.Checks,
    "profile": Profile,
    "budget": options.Budget,
    "testbeds": Testbeds,
    "threshold": Percent,
    "size_threshold": Percent,
    "webhook": Webhook,
}
_IN_FILES = ("token", "deploy_key", "host_key")  # a command line is for all to see


def _with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Declare the options that the command takes as `**given`, before its keyword-only ones."""
    own = list(signature(command).parameters.values())
    shared = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _SHARED_OPTIONS.items()
    ]
    first = [given for given in own if given.kind == Parameter.POSITIONAL_OR_KEYWORD]
    last = [given for given in own if given.kind == Parameter.KEYWORD_ONLY]
    vars(command)["__signature__"] = Signature([*first, *shared, *last])
    return command


@app.command()
@_with_shared_options
def create(
    name: Annotated[str, Argument(help="What to call it.")],
    *,
    private: Private = None,
    as_json: options.Json = False,
    **given: Any,
) -> None:
    """Make a schedule, and print its id."""
    keys = {key: value for key, value in _keys(given | {"name": name}, {}).items() if value}
    if private is not None:
        keys["private"] = private
    _show(ask("POST", "/schedules", json=keys), as_json)


@app.command()
@_with_shared_options
def change(
    schedule: Which,
    name: Annotated[str | None, Option(help="A new name.")] = None,
    *,
    private: Private = None,
    as_json: options.Json = False,
    **given: Any,
) -> None:
    """Change what the options name, and keep the rest."""
    found = _find(schedule)
    keys = _keys(given | {"name": name, "private": private}, found["thresholds"])
    _show(ask("PATCH", f"/schedules/{found['id']}", json=keys), as_json)


@app.command("list")
def list_schedules(as_json: options.Json = False) -> None:
    """List the schedules, newest first."""
    items = every_item("/schedules")
    if as_json:
        return print_json({"items": items, "next": None})
    for schedule in items:
        when = f"next at {schedule['next_at']}" if "next_at" in schedule else "not due"
        cron = f"{schedule['cron']} {schedule['timezone']}"
        facts = f"{cron}, {when}; open alerts: {schedule['open_alerts']}"
        print(printable(f"{schedule['id']}  {schedule['state']:<6}  {schedule['name']}  ({facts})"))
        for problem in filter(None, map(schedule.get, ("problem", "webhook_problem"))):
            paragraphs(f"    {problem}")
    return None


@app.command()
def pause(schedule: Which) -> None:
    """Stop it from firing by itself."""
    ask("PATCH", f"/schedules/{_find(schedule)['id']}", json={"paused": True})


@app.command()
def resume(schedule: Which) -> None:
    """Let it fire again, from its next time on."""
    ask("PATCH", f"/schedules/{_find(schedule)['id']}", json={"paused": False})


@app.command()
def trigger(
    schedule: Which,
    wait: Annotated[bool, Option("--wait", help="Print its report, and then its alerts.")] = False,
    as_json: options.Json = False,
) -> None:
    """Fire it now, and print the run's id."""
    from ladderboard_cli.client import client_from_environment

    own, client = _find(schedule)["id"], client_from_environment()
    run = client.report("POST", f"/schedules/{own}/trigger")
    if wait:
        with progress_lines(None) as lines:
            run = client.wait(run, lines.show)
        while ask("GET", f"/schedules/{own}")["busy"]:
            time.sleep(1)
        found = every_item("/alerts", {"schedule_id": own, "state": "open"})
        try:
            status = ExitStatus.FAILED if found else exit_status(run, strict=False)
            conclude(run, status, as_json=as_json)
        finally:
            say("\n".join([f"Open alerts: {len(found)}", *map(_described, found)]))
    if as_json:
        print_json(run.to_json())
    else:
        print(run.id)


@app.command()
def delete(schedule: Which) -> None:
    """Delete it and its alerts. Its results stay."""
    ask("DELETE", f"/schedules/{_find(schedule)['id']}")


@app.command()
def alerts(
    schedule: Annotated[str | None, Argument(metavar="[SCHEDULE]", help="Only this one's.")] = None,
    closed: Annotated[bool, Option("--all", help="The closed ones too.")] = False,
    as_json: options.Json = False,
) -> None:
    """List the open alerts, newest first."""
    filters = {} if closed else {"state": "open"}
    items = every_item(
        "/alerts", filters | ({"schedule_id": _find(schedule)["id"]} if schedule else {})
    )
    if as_json:
        return print_json({"items": items, "next": None})
    for alert in items:
        print(printable(_described(alert)))
    return None


@app.command()
def accept(
    alert: Annotated[UUID, Argument(help="As `schedule alerts` shows it.")],
    reason: Annotated[str, Option(help="Why it may stay.")],
) -> None:
    """Close an alert whose cause is intended."""
    ask("POST", f"/alerts/{alert}/accept", json={"reason": reason})


def _described(alert: dict[str, Any]) -> str:
    about = "/".join(filter(None, map(alert.get, Identity._fields))) or alert["schedule"]
    lines = [f"{alert['id']}  {alert['state']:<8}  {alert['kind']:<6}  {about}"]
    lines += alert["message"].splitlines()
    lines += [f"{alert['revision']} {alert['subject']}"] if "subject" in alert else []
    lines += [f"{link['label']}: {link['url']}" for link in alert["evidence"]]
    return "\n    ".join(lines)


def _find(which: str) -> dict[str, Any]:
    items = every_item("/schedules")
    found = [schedule for schedule in items if which in (schedule["id"], schedule["name"])]
    if len(found) > 1:
        raise BadInput(f'{len(found)} schedules are named "{which}"; give the id')
    if not found:
        hint = did_you_mean(which, (schedule["name"] for schedule in items))
        raise BadInput(f'there is no schedule "{which[:100]}"; {hint}')
    return found[0]


def _show(schedule: dict[str, Any], as_json: bool) -> None:
    if as_json:
        return print_json(schedule)
    if secret := schedule.get("webhook_secret"):
        say(f"Its webhooks are signed with this secret, which is not shown again: {secret}")
    return print(schedule["id"])


def _keys(parameters: dict[str, Any], thresholds: dict[str, dict[str, float]]) -> dict[str, Any]:
    """Turn the given options into the REST API's keys. An empty option clears its key."""
    keys: dict[str, Any] = {
        name: [word for word in value if word] if isinstance(value, list) else value
        for name, value in parameters.items()
        if value not in (None, [])
    }
    if keys.get("git") == "" or keys.get("implementations"):
        keys["git"] = keys.get("git") or None
    if url := keys.get("git"):
        del keys["git"]
        keys["url"] = str(Path(url).resolve()) if Path(url).is_dir() else url
        keys.setdefault("implementations", [])
    for name in _IN_FILES:
        if name in keys:
            keys[name] = _text_of(keys[name]) if keys[name] else None
    if git := {name: keys.pop(name) for name in ("url", "ref", "path", *_IN_FILES) if name in keys}:
        keys["git"] = git
    if keys.get("overlay"):
        files = gather([Path(keys["overlay"])])[0].items()
        keys["overlay"] = {name: decode(data, name) for name, data in files}
    for option, what in (("threshold", "cycles"), ("size_threshold", "size")):
        for given in keys.pop(option, ()):
            name, _, percent = given.rpartition("=")
            thresholds.setdefault(name or "*", {})[what] = _percent(percent)
            keys["thresholds"] = thresholds
    return {name: None if value == "" else value for name, value in keys.items()}


def _text_of(file: str) -> str:
    try:
        return decode(Path(file).read_bytes(), file)
    except OSError as error:  # not named, in case the secret itself was given in its place
        raise BadInput(f"a file of credentials cannot be read: {error.strerror}") from None


def _percent(text: str) -> float:
    try:
        if 0 <= (percent := float(text.strip().removesuffix("%"))) <= 1000:
            return percent
    except ValueError:
        pass
    raise BadInput(f'threshold: "{text[:100]}" is no percentage from 0 to 1000')
