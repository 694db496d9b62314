"""A run's budget for RTL. Earlier runs have none, and no RTL."""

from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.execute("ALTER TABLE runs ADD COLUMN rtl_budget_seconds double precision")
