"""Owners and tokens; archives; runs with their results, samples and events; jobs and workers."""

from alembic import op

revision = "1"
down_revision = None

TABLES = """
CREATE TABLE owners (
    name text PRIMARY KEY
);

CREATE TABLE implementations (
    name text PRIMARY KEY,
    owner text NOT NULL REFERENCES owners
);

CREATE TABLE tokens (
    id uuid PRIMARY KEY,
    number bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    owner text NOT NULL REFERENCES owners,
    role text NOT NULL CHECK (role IN ('admin', 'submit')),
    sha256 text NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);

CREATE TABLE archives (
    sha256 text PRIMARY KEY,
    content bytea NOT NULL
);

CREATE TABLE runs (
    id uuid PRIMARY KEY,
    number bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    owner text NOT NULL REFERENCES owners,
    private boolean NOT NULL,
    branch text NOT NULL,
    revision text,
    purpose text NOT NULL
        CHECK (purpose IN ('submission', 'schedule', 'bisection', 'confirmation')),
    archive_sha256 text NOT NULL REFERENCES archives,
    idempotency_key text,
    request_sha256 text NOT NULL,
    version text NOT NULL,
    checks text[] NOT NULL,
    profile text NOT NULL,
    budget_seconds double precision NOT NULL,
    seed bigint NOT NULL,
    status text NOT NULL
        CHECK (status IN ('queued', 'running', 'passed', 'failed', 'error', 'cancelled')),
    submitted_at timestamptz NOT NULL DEFAULT now(),
    started_at timestamptz,
    finished_at timestamptz,
    UNIQUE (owner, idempotency_key),
    CHECK ((finished_at IS NULL) = (status IN ('queued', 'running')))
);

-- `document` is json and not jsonb, which would reorder its keys.
CREATE TABLE results (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_id uuid NOT NULL REFERENCES runs,
    position integer NOT NULL,
    implementation text NOT NULL,
    variant text NOT NULL,
    curve text,
    operation text NOT NULL,
    testbed text,
    document json NOT NULL,
    finished_at timestamptz,
    UNIQUE (run_id, position)
);

CREATE TABLE samples (
    run_id uuid,
    position integer,
    check_name text,
    content bytea NOT NULL,
    PRIMARY KEY (run_id, position, check_name),
    FOREIGN KEY (run_id, position) REFERENCES results (run_id, position)
);

CREATE TABLE pins (
    run_id uuid PRIMARY KEY REFERENCES runs
);

CREATE TABLE events (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_id uuid NOT NULL REFERENCES runs,
    kind text NOT NULL,
    data json NOT NULL
);
CREATE INDEX events_of_run ON events (run_id, id);

CREATE TABLE jobs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_id uuid NOT NULL,
    position integer NOT NULL,
    owner text NOT NULL,
    needs jsonb NOT NULL,
    testbed text,
    state text NOT NULL DEFAULT 'queued' CHECK (state IN ('queued', 'running', 'closed')),
    attempt integer NOT NULL DEFAULT 0,
    failures integer NOT NULL DEFAULT 0,
    worker text,
    queued_at timestamptz NOT NULL DEFAULT now(),
    claimed_at timestamptz,
    lease_ends_at timestamptz,
    FOREIGN KEY (run_id, position) REFERENCES results (run_id, position)
) WITH (fillfactor = 45);  -- room to pin all of a run's jobs without touching an index
CREATE INDEX jobs_of_run ON jobs (run_id);
CREATE INDEX queued_jobs ON jobs (owner, queued_at, id) WHERE state = 'queued';
CREATE INDEX running_jobs ON jobs (worker) WHERE state = 'running';
CREATE INDEX turns ON jobs (owner, claimed_at) WHERE claimed_at IS NOT NULL;

CREATE TABLE workers (
    id text PRIMARY KEY,
    document json NOT NULL,
    started_at timestamptz NOT NULL DEFAULT now(),
    seen_at timestamptz NOT NULL,
    live_until timestamptz NOT NULL
);
"""

FINISHED_RUNS_NEVER_CHANGE = """
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'a finished run never changes';
END $$;

CREATE FUNCTION refuse_change_if_run_finished() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM runs WHERE id IN (OLD.run_id, NEW.run_id) AND finished_at IS NOT NULL)
    THEN
        RAISE EXCEPTION 'a finished run never changes';
    END IF;
    RETURN coalesce(NEW, OLD);
END $$;

CREATE TRIGGER keep_finished BEFORE UPDATE OR DELETE ON runs
    FOR EACH ROW WHEN (OLD.finished_at IS NOT NULL) EXECUTE FUNCTION refuse_change();
CREATE TRIGGER keep_finished BEFORE UPDATE ON archives
    FOR EACH ROW EXECUTE FUNCTION refuse_change();
CREATE TRIGGER keep_finished BEFORE INSERT OR UPDATE OR DELETE ON results
    FOR EACH ROW EXECUTE FUNCTION refuse_change_if_run_finished();
-- Old samples may be dropped.
CREATE TRIGGER keep_finished BEFORE INSERT OR UPDATE ON samples
    FOR EACH ROW EXECUTE FUNCTION refuse_change_if_run_finished();
"""

LATEST_RESULTS = """
CREATE VIEW latest_results AS
SELECT DISTINCT ON (owner, private, branch, implementation, variant, curve, operation, testbed)
    results.id, run_id, position, owner, private, branch, revision, profile,
    implementation, variant, curve, operation, testbed, results.finished_at, document
FROM results JOIN runs ON runs.id = run_id
WHERE results.finished_at IS NOT NULL AND purpose NOT IN ('bisection', 'confirmation')
ORDER BY owner, private, branch, implementation, variant, curve, operation, testbed, number DESC;
"""


def upgrade() -> None:
    for statements in (TABLES, FINISHED_RUNS_NEVER_CHANGE, LATEST_RESULTS):
        op.execute(statements)
