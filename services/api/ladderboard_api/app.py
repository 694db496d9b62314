"""The web application: the REST API under /api/v1, and the dashboards."""

from fastapi import FastAPI
from fastapi.middleware.gzip import GZipMiddleware
from fastapi_offline import FastAPIOffline
from sqlalchemy import Engine

from ladderboard import __version__
from ladderboard.broker import Broker
from ladderboard_api import problems
from ladderboard_api.body_limit import BodyLimit
from ladderboard_api.routes import health, pages, results, runs, submissions, unsupported


def create_app(engine: Engine, broker: Broker) -> FastAPI:
    # The page at /docs then loads nothing from other hosts.
    app: FastAPI = FastAPIOffline(
        title="Ladderboard",
        version=__version__,
        summary="Is this cryptographic code right, how many cycles does it take, and does it leak?",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.state.engine, app.state.broker = engine, broker
    app.state.closing = lambda: False  # a server replaces this, to end event streams when it stops
    for resource in (submissions, runs, results):
        app.include_router(
            resource.router, prefix=problems.API_PREFIX, responses=problems.RESPONSES
        )
    for resource in (health, pages, unsupported):
        app.include_router(resource.router)
    problems.install(app)
    app.add_middleware(BodyLimit)
    app.add_middleware(GZipMiddleware, compresslevel=4)
    return app
