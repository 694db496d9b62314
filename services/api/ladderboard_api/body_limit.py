"""Refuses a request body past the limit, before it is stored anywhere."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ladderboard.submission.archive import MAX_ARCHIVE_BYTES
from ladderboard.submission.tree import MIB

MAX_BODY_BYTES = MAX_ARCHIVE_BYTES + 64 * 1024  # with the form's other fields


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        declared, received = int(Headers(scope=scope).get("content-length", 0)), 0

        async def limited() -> Message:
            nonlocal received
            if declared <= MAX_BODY_BYTES:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= MAX_BODY_BYTES:
                    return message
            limit = MAX_ARCHIVE_BYTES // MIB
            raise HTTPException(413, f"the upload is larger than the limit of {limit} MiB")

        return await self._app(scope, limited, send)
