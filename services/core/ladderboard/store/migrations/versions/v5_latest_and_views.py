"""Summaries and the latest results as tables, so that pages do not slow as history grows; views."""

from alembic import op

revision = "5"
down_revision = "4"

INDEXES = """
CREATE INDEX results_of_variant
    ON results (implementation, variant, curve, primitive, operation, id);
CREATE INDEX results_on_testbed
    ON results (implementation, variant, curve, primitive, operation, testbed, id);
CREATE INDEX runs_of_owner ON runs (owner, number);
CREATE INDEX runs_of_branch ON runs (branch, number);
CREATE INDEX runs_by_status ON runs (status, number);
CREATE INDEX failed_jobs ON jobs (failures) WHERE failures > 0;
"""

SUMMARIES = r"""
-- PostgreSQL's JSON operators refuse a document with a NUL anywhere in it.
CREATE FUNCTION as_jsonb(document json) RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT replace(document::text, '\u0000', '\ufffd')::jsonb
$$;

-- A result with its run, and without the bulk of its evidence. It is still a valid result.
CREATE FUNCTION summary_of(result results, run runs) RETURNS json LANGUAGE plpgsql STABLE AS $$
DECLARE
    summary jsonb := as_jsonb(result.document)
        #- '{checks,timing,histogram}' #- '{checks,timing,classes}' #- '{checks,size,modules}'
        #- '{checks,power,tests,key,t}' #- '{checks,power,tests,intermediates,t}';
BEGIN
    summary := jsonb_set(summary, '{checks,flow,declassified}', '[]', false);
    summary := jsonb_set(
        summary, '{checks,flow,findings}',
        jsonb_path_query_array(summary, '$.checks.flow.findings[0]') #- '{0,stack}', false
    );
    RETURN summary || jsonb_build_object(
        'run_id', run.id, 'position', result.position, 'owner', run.owner, 'private', run.private,
        'branch', run.branch, 'revision', run.revision, 'profile', run.profile,
        'finished_at', result.finished_at
    );
END $$;

-- Of each finished result.
CREATE TABLE summaries (
    id bigint PRIMARY KEY REFERENCES results,
    summary json NOT NULL
);

CREATE FUNCTION keep_summary() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM summaries WHERE id = NEW.id;
    INSERT INTO summaries SELECT NEW.id, summary_of(NEW, runs)
    FROM runs WHERE id = NEW.run_id AND NEW.finished_at IS NOT NULL;
    RETURN NULL;
END $$;

CREATE TRIGGER keep_summary AFTER INSERT OR UPDATE ON results
    FOR EACH ROW EXECUTE FUNCTION keep_summary();

INSERT INTO summaries SELECT results.id, summary_of(results, runs)
FROM results JOIN runs ON runs.id = run_id WHERE results.finished_at IS NOT NULL;
"""

# An owner's runs are stored one at a time, so among the results of one slot the ids are in order.
LATEST = """
CREATE FUNCTION slot_of(result results, run runs) RETURNS bytea LANGUAGE sql STABLE AS $$
    SELECT sha256(convert_to(ROW(
        run.owner, run.private, run.branch, result.implementation, result.variant,
        result.curve, result.primitive, result.operation, result.testbed
    )::text, 'UTF8'))
$$;

CREATE TABLE latest (
    slot bytea PRIMARY KEY,
    id bigint NOT NULL UNIQUE REFERENCES results,
    owner text NOT NULL,
    private boolean NOT NULL,
    branch text NOT NULL,
    implementation text NOT NULL,
    variant text NOT NULL,
    curve text,
    primitive text,
    operation text NOT NULL,
    testbed text,
    finished_at timestamptz NOT NULL,
    replaced bigint  -- the result that held the slot before
);
CREATE INDEX latest_of_branch ON latest (branch, finished_at);

CREATE FUNCTION offer_as_latest(result results, run runs) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- Looking first takes no lock, so two runs that end together never wait for each other.
    IF result.finished_at IS NULL OR run.purpose IN ('bisection', 'confirmation')
        OR EXISTS (SELECT FROM latest WHERE slot = slot_of(result, run) AND id >= result.id)
    THEN
        RETURN;
    END IF;
    INSERT INTO latest VALUES (
        slot_of(result, run), result.id, run.owner, run.private, run.branch,
        result.implementation, result.variant, result.curve, result.primitive, result.operation,
        result.testbed, result.finished_at
    )
    ON CONFLICT (slot) DO UPDATE
        SET id = excluded.id, finished_at = excluded.finished_at, replaced = latest.id
        WHERE latest.id < excluded.id;
END $$;

CREATE FUNCTION keep_latest() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    run runs := (SELECT runs FROM runs WHERE id = NEW.run_id);
BEGIN
    -- A worker that is lost after its last check takes its result back.
    IF OLD.finished_at IS NOT NULL
        AND (NEW.finished_at IS NULL OR NEW.testbed IS DISTINCT FROM OLD.testbed)
    THEN
        DELETE FROM latest WHERE id = OLD.id;
        PERFORM offer_as_latest(result, its_run) FROM (
            SELECT * FROM (
                SELECT results.id, results AS result, runs AS its_run
                FROM results JOIN runs ON runs.id = run_id
                WHERE implementation = OLD.implementation AND variant = OLD.variant
                    AND slot_of(results, runs) = slot_of(OLD, run)
                    AND results.finished_at IS NOT NULL
                    AND purpose NOT IN ('bisection', 'confirmation')
                ORDER BY results.id DESC LIMIT 2
            ) AS newest ORDER BY id
        ) AS in_order;
    END IF;
    PERFORM offer_as_latest(NEW, run);
    RETURN NULL;
END $$;

CREATE TRIGGER keep_latest AFTER INSERT OR UPDATE ON results
    FOR EACH ROW EXECUTE FUNCTION keep_latest();

SELECT offer_as_latest(results, runs)
FROM results JOIN runs ON runs.id = run_id JOIN (
    SELECT results.id,
        row_number() OVER (PARTITION BY slot_of(results, runs) ORDER BY results.id DESC) AS age
    FROM results JOIN runs ON runs.id = run_id
    WHERE results.finished_at IS NOT NULL AND purpose NOT IN ('bisection', 'confirmation')
) AS ranked ON ranked.id = results.id
WHERE age <= 2
ORDER BY results.id;
"""

VIEWS = """
CREATE OR REPLACE VIEW latest_results AS
SELECT latest.id, run_id, position, latest.owner, latest.private, latest.branch, revision, profile,
    latest.implementation, latest.variant, latest.curve, latest.operation, latest.testbed,
    latest.finished_at, document, latest.primitive
FROM latest JOIN results USING (id) JOIN runs ON runs.id = run_id;

CREATE VIEW figures AS
SELECT results.id, run_id, position, owner, branch, revision, purpose, results.finished_at,
    implementation, variant, curve, primitive, operation, testbed,
    entry ->> 'kind' AS kind,
    (entry ->> 'threads')::integer AS threads,
    entry ->> 'coordinates' AS coordinates,
    entry #>> '{build,compiler}' AS compiler,
    entry #>> '{checks,verify,verdict}' AS verify,
    jsonb_array_length(entry #> '{checks,verify,failed_edge_cases}') AS failed_edge_cases,
    (entry #>> '{checks,bench,cycles}')::float8 AS cycles,
    (entry #>> '{checks,bench,ci95,0}')::float8 AS ci95_low,
    (entry #>> '{checks,bench,ci95,1}')::float8 AS ci95_high,
    (entry #>> '{checks,bench,noisy}')::boolean AS noisy,
    (entry #>> '{checks,size,code_bytes}')::bigint AS code_bytes,
    (entry #>> '{checks,size,stack_bytes}')::bigint AS stack_bytes,
    (entry #>> '{checks,size,gate_equivalents}')::float8 AS gate_equivalents,
    entry #>> '{checks,timing,verdict}' AS timing,
    (entry #>> '{checks,timing,max_t}')::float8 AS max_t,
    (entry #>> '{checks,timing,detectable_cycles}')::float8 AS detectable_cycles,
    entry #>> '{checks,flow,verdict}' AS flow,
    entry #>> '{checks,power,verdict}' AS power,
    entry -> 'claims' AS claims
FROM results JOIN runs ON runs.id = run_id, as_jsonb(document) AS entry
WHERE results.finished_at IS NOT NULL AND NOT private;

CREATE VIEW latest_figures AS SELECT figures.* FROM latest JOIN figures USING (id);
"""


def upgrade() -> None:
    for statements in (INDEXES, SUMMARIES, LATEST, VIEWS):
        op.execute(statements)
