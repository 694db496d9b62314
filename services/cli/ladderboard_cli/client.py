"""The REST API, as the command line uses it."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar
from uuid import uuid4

import httpx

from ladderboard.errors import BadInput
from ladderboard.report import UNFINISHED, Progress, Report
from ladderboard_workers.errors import EvaluationError

DEFAULT_URL = "http://127.0.0.1:8000"

_RETRY_SECONDS = (0.2, 0.5, 1.0)
_WAIT_RETRY_SECONDS = (*_RETRY_SECONDS, *[3.0] * 20)  # long enough for the service to restart

Answer = TypeVar("Answer")


class _Unreachable(EvaluationError):
    pass


class Client:
    def __init__(self, url: str, token: str) -> None:
        self.url = (url if "://" in url else f"http://{url}").rstrip("/").removesuffix("/api/v1")
        if not (token.isascii() and token.isprintable()):
            raise BadInput("LADDERBOARD_TOKEN holds characters that no token has")
        try:
            address = httpx.URL(f"{self.url}/api/v1")
        except httpx.InvalidURL as error:
            raise BadInput(f"LADDERBOARD_URL: {error}") from error
        self._http = httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx.Timeout(60, connect=5),
            # A proxy could not reach this machine's own service.
            trust_env=address.host not in ("localhost", "127.0.0.1", "::1"),
        )

    def submit(self, archive: bytes, fields: dict[str, Any]) -> Report:
        request: dict[str, Any] = {
            "files": {"archive": ("submission.tar.gz", archive)},
            "data": {name: value for name, value in fields.items() if value is not None},
            "headers": {"Idempotency-Key": str(uuid4())},  # so that a retry makes no second run
        }
        return _retry(lambda: self._report("POST", "/submissions", **request), _RETRY_SECONDS)

    def wait(
        self,
        run: Report,
        on_progress: Callable[[Progress], None],
        on_silence: Callable[[], None] = lambda: None,
    ) -> Report:
        """Follows the run's events to its end, across a restart of the service."""
        last_id = "0"

        def follow() -> Report:
            nonlocal last_id
            with suppress(_Unreachable):
                for event in self._events(run, last_id):
                    last_id = event.get("id", last_id)
                    if not event:
                        on_silence()
                    elif event["event"] == "variant":
                        on_progress(Progress.model_validate(json.loads(event["data"])))
            return self._report("GET", f"/runs/{run.id}")

        while (run := _retry(follow, _WAIT_RETRY_SECONDS)).status in UNFINISHED:
            time.sleep(1)
        return run

    def cancel(self, run: Report) -> None:
        with suppress(BadInput):  # it has finished meanwhile
            self._report("POST", f"/runs/{run.id}/cancel")

    def ask(self, method: str, path: str, **request: Any) -> Any:
        with self._request(method, path, **request) as response:
            return json.loads(response.read() or "null")

    def _events(self, run: Report, last_id: str) -> Iterator[dict[str, str]]:
        with self._request(
            "GET", f"/runs/{run.id}/events", headers={"Last-Event-ID": last_id}
        ) as response:
            event: dict[str, str] = {}
            for line in response.iter_lines():
                name, _, value = line.partition(": ")
                if name:
                    event[name] = value
                elif not line:
                    yield event
                    event = {}

    def _report(self, method: str, path: str, **request: Any) -> Report:
        with self._request(method, path, **request) as response:
            try:
                return Report.model_validate_json(response.read())
            except ValueError as error:
                raise EvaluationError(
                    f"{self.url} did not answer with a Ladderboard report"
                ) from error

    @contextmanager
    def _request(self, method: str, path: str, **request: Any) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, path, **request) as response:
                if not response.is_success:
                    raise self._refusal(response)
                yield response
        except httpx.TransportError as error:
            raise _Unreachable(f"cannot reach {self.url}: {error}") from error

    def _refusal(self, response: httpx.Response) -> Exception:
        detail = f"{self.url} answered {response.status_code} {response.reason_phrase}"
        with suppress(ValueError, KeyError, TypeError):
            detail = str(json.loads(response.read())["detail"])
        if response.status_code == httpx.codes.UNAUTHORIZED:
            return BadInput(f"LADDERBOARD_TOKEN: {detail}")
        later = response.is_server_error or response.status_code == httpx.codes.TOO_MANY_REQUESTS
        return _Unreachable(detail) if later else BadInput(detail)


def client_from_environment() -> Client:
    if not (token := os.environ.get("LADDERBOARD_TOKEN", "").strip()):
        raise BadInput("set LADDERBOARD_TOKEN; `ladderboard serve` writes one to DIR/admin-token")
    return Client(os.environ.get("LADDERBOARD_URL", "").strip() or DEFAULT_URL, token)


def _retry(attempt: Callable[[], Answer], pauses: tuple[float, ...]) -> Answer:
    for pause in pauses:
        with suppress(_Unreachable):
            return attempt()
        time.sleep(pause)
    return attempt()
