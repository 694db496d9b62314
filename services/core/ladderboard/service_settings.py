"""Where the API and the workers find PostgreSQL and Redis."""

from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from ladderboard.errors import BadInput


class ServiceSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="LADDERBOARD_", env_ignore_empty=True)

    database_url: str | None = None
    redis_url: str | None = None
    lease_seconds: float = Field(30, ge=1)
    """How long a worker may be silent before its job goes to another."""


def read_settings() -> ServiceSettings:
    try:
        return ServiceSettings()
    except ValidationError as error:
        problem = error.errors()[0]
        raise BadInput(f"LADDERBOARD_{str(problem['loc'][0]).upper()}: {problem['msg']}") from error
