"""Pinning a run, which keeps its raw samples past their time."""

from fastapi import APIRouter
from pydantic import BaseModel

from ladderboard.store import pins
from ladderboard_api.dependencies import Database, OwnRun, VisibleRun

router = APIRouter(prefix="/runs/{id}/pin", tags=["runs"])


class Pin(BaseModel):
    pinned: bool


@router.get("")
def read_pin(run_id: VisibleRun, engine: Database) -> Pin:
    return Pin(pinned=pins.is_pinned(engine, run_id))


@router.put("")
def pin_run(run_id: OwnRun, engine: Database) -> Pin:
    """Keeps the run's raw samples for ever."""
    pins.set_pinned(engine, run_id, True)
    return Pin(pinned=True)


@router.delete("")
def unpin_run(run_id: OwnRun, engine: Database) -> Pin:
    pins.set_pinned(engine, run_id, False)
    return Pin(pinned=False)
