"""Responses that several routes share."""

from typing import Any

from fastapi import Response
from fastapi.responses import HTMLResponse, JSONResponse

from ladderboard.store.pages import Page
from ladderboard_dashboards import CONTENT_SECURITY_POLICY


def html(page: str, status: int = 200) -> Response:
    headers = {
        "Content-Security-Policy": CONTENT_SECURITY_POLICY,
        "X-Content-Type-Options": "nosniff",
    }
    return HTMLResponse(page, status, headers)


def json_page(page: Page[Any]) -> Response:
    return JSONResponse({"items": [item.to_json() for item in page.items], "next": page.next})


def download(content: bytes | str, media_type: str, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type=media_type, headers=headers)
