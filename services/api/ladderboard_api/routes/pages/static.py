"""The files that pages load."""

import hashlib
from typing import Annotated

from fastapi import APIRouter, Header, HTTPException, Response

import ladderboard_dashboards as dashboards

router = APIRouter()


@router.get("/static/{name}")
def static(name: str, if_none_match: Annotated[str, Header()] = "") -> Response:
    found = dashboards.asset(name)
    if found is None:
        raise HTTPException(404, "there is no such file")
    content, media_type = found
    headers = {"ETag": f'"{hashlib.sha256(content).hexdigest()}"', "Cache-Control": "no-cache"}
    if headers["ETag"] in if_none_match:
        return Response(status_code=304, headers=headers)
    return Response(content, media_type=media_type, headers=headers)
