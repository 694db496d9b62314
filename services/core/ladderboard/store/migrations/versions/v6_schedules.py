"""Schedules, with their runs, baselines, tasks, alerts and webhooks; noisy figures."""

from alembic import op

revision = "6"
down_revision = "5"

CHANGES = """
-- A scheduled run exists before its sources are fetched, and outlives its schedule.
ALTER TABLE runs
    ALTER archive_sha256 DROP NOT NULL,
    ADD schedule_id uuid,
    ADD reason text,
    DROP CONSTRAINT runs_purpose_check,
    ADD CONSTRAINT runs_purpose_check CHECK (
        purpose IN ('submission', 'schedule', 'bisection', 'confirmation', 'remeasurement')
    );
CREATE INDEX runs_of_schedule ON runs (schedule_id, number) WHERE schedule_id IS NOT NULL;

-- Until then the job waits for its testbed, even if another could take it.
ALTER TABLE jobs ADD pinned_until timestamptz;

CREATE TABLE schedules (
    id uuid PRIMARY KEY,
    number bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    owner text NOT NULL REFERENCES owners,
    private boolean NOT NULL,
    definition json NOT NULL,
    trusted text[] NOT NULL,  -- the keys of the definition that an admin set
    webhook_secret text NOT NULL,
    next_at timestamptz,  -- null while it is paused
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX due_schedules ON schedules (next_at);

-- `lane` is a testbed that the schedule names, or else empty.
CREATE TABLE firings (
    run_id uuid PRIMARY KEY REFERENCES runs,
    schedule_id uuid NOT NULL REFERENCES schedules ON DELETE CASCADE,
    lane text NOT NULL,
    due_at timestamptz,
    trouble text,
    settled boolean NOT NULL DEFAULT false
);
CREATE INDEX firings_of_schedule ON firings (schedule_id);
CREATE INDEX unsettled_firings ON firings (schedule_id) WHERE NOT settled;

CREATE TABLE watches (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    schedule_id uuid NOT NULL REFERENCES schedules ON DELETE CASCADE,
    lane text NOT NULL,
    identity text NOT NULL,
    baseline bigint REFERENCES results,
    examined bigint NOT NULL DEFAULT 0,  -- the result up to which the history is explained
    smallest bigint REFERENCES results,  -- since its size last raised an alert
    undecided integer NOT NULL DEFAULT 0,
    UNIQUE (schedule_id, lane, identity)
);

-- Without a watch, a task fetches its run's sources. With one, it reviews a result.
CREATE TABLE tasks (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_id uuid NOT NULL REFERENCES firings ON DELETE CASCADE,
    watch bigint REFERENCES watches ON DELETE CASCADE,
    result bigint REFERENCES results,
    needs jsonb NOT NULL,
    testbed text,
    attempt integer NOT NULL DEFAULT 0,
    failures integer NOT NULL DEFAULT 0,
    worker text,
    queued_at timestamptz NOT NULL DEFAULT now(),
    lease_ends_at timestamptz
);
CREATE INDEX tasks_of_watch ON tasks (watch, id);
CREATE INDEX tasks_of_run ON tasks (run_id);

CREATE TABLE alerts (
    id uuid PRIMARY KEY,
    number bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    schedule_id uuid NOT NULL REFERENCES schedules ON DELETE CASCADE,
    owner text NOT NULL,
    private boolean NOT NULL,
    lane text NOT NULL,
    identity text NOT NULL,
    key text NOT NULL,
    kind text NOT NULL,
    cause text NOT NULL,
    implementation text,
    variant text,
    curve text,
    primitive text,
    operation text,
    document json NOT NULL,
    reference bigint REFERENCES results,  -- what the variant must match again to be mended
    fault bigint REFERENCES results,
    signs text[] NOT NULL,
    state text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'mended', 'accepted')),
    holds boolean NOT NULL DEFAULT true,  -- the fault is still there, accepted or not
    reason text,
    raised_at timestamptz NOT NULL DEFAULT now(),
    closed_at timestamptz
);
CREATE UNIQUE INDEX raised_once ON alerts (schedule_id, lane, identity, key) WHERE holds;
CREATE INDEX alerts_of_schedule ON alerts (schedule_id, state, number);
CREATE INDEX alerts_of_variant ON alerts (implementation, variant, number);

CREATE TABLE deliveries (
    id uuid PRIMARY KEY,
    number bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    schedule_id uuid NOT NULL REFERENCES schedules ON DELETE CASCADE,
    body text NOT NULL,
    attempts integer NOT NULL DEFAULT 0,
    next_at timestamptz DEFAULT now(),  -- null once it is delivered or given up
    problem text
);
CREATE INDEX due_deliveries ON deliveries (next_at) WHERE next_at IS NOT NULL;
CREATE INDEX deliveries_of_schedule ON deliveries (schedule_id, number);

CREATE TABLE noisy_results (
    result bigint PRIMARY KEY REFERENCES results
);
"""


def upgrade() -> None:
    op.execute(CHANGES)
