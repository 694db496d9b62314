"""Jobs that do only some of a run's checks, as a board's does; analyses of uploaded traces."""

from alembic import op

revision = "3"
down_revision = "2"

CHANGES = """
ALTER TABLE runs ADD COLUMN board boolean;
-- Null stands for all the checks of the run.
ALTER TABLE jobs ADD COLUMN checks text[];

CREATE TABLE trace_analyses (
    id uuid PRIMARY KEY,
    number bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    owner text NOT NULL REFERENCES owners,
    private boolean NOT NULL,
    document json NOT NULL,
    submitted_at timestamptz NOT NULL DEFAULT now()
);
"""


def upgrade() -> None:
    op.execute(CHANGES)
