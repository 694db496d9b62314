"""Parts of the interface that this version lacks. They are refused by name."""

from fastapi import APIRouter, HTTPException, Request

from ladderboard_api.problems import API_PREFIX

router = APIRouter(include_in_schema=False)


def refuse(request: Request) -> None:
    raise HTTPException(501, f"{request.url.path} is not supported by this version")


for _resource in ("schedules", "alerts"):
    for _path in (_resource, f"{_resource}/{{rest:path}}"):
        router.add_api_route(f"{API_PREFIX}/{_path}", refuse, methods=["GET", "POST", "DELETE"])
