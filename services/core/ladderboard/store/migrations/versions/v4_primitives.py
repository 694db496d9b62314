"""Variants of other schemes, which have a primitive in place of a curve."""

from alembic import op

revision = "4"
down_revision = "3"

CHANGES = """
ALTER TABLE results ADD COLUMN primitive text;

CREATE OR REPLACE VIEW latest_results AS
SELECT DISTINCT ON (
    owner, private, branch, implementation, variant, curve, primitive, operation, testbed
)
    results.id, run_id, position, owner, private, branch, revision, profile,
    implementation, variant, curve, operation, testbed, results.finished_at, document, primitive
FROM results JOIN runs ON runs.id = run_id
WHERE results.finished_at IS NOT NULL AND purpose NOT IN ('bisection', 'confirmation')
ORDER BY
    owner, private, branch, implementation, variant, curve, primitive, operation, testbed,
    number DESC;
"""


def upgrade() -> None:
    op.execute(CHANGES)
