"""The dashboards. These routes fetch what the caller may see; `ladderboard_dashboards` shows it."""

from fastapi import APIRouter

from ladderboard_api.routes.pages import comparing, evidence, home, session, static

router = APIRouter(include_in_schema=False)
for _part in (home, comparing, evidence, session, static):
    router.include_router(_part.router)
