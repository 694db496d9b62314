SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION 'a finished run never changes';
END $$;
CREATE FUNCTION public.refuse_change_if_run_finished() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF EXISTS (SELECT FROM runs WHERE id IN (OLD.run_id, NEW.run_id) AND finished_at IS NOT NULL)
    THEN
        RAISE EXCEPTION 'a finished run never changes';
    END IF;
    RETURN coalesce(NEW, OLD);
END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.archives (
    sha256 text NOT NULL,
    content bytea NOT NULL
);
CREATE TABLE public.events (
    id bigint NOT NULL,
    run_id uuid NOT NULL,
    kind text NOT NULL,
    data json NOT NULL
);
ALTER TABLE public.events ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.implementations (
    name text NOT NULL,
    owner text NOT NULL
);
CREATE TABLE public.jobs (
    id bigint NOT NULL,
    run_id uuid NOT NULL,
    "position" integer NOT NULL,
    owner text NOT NULL,
    needs jsonb NOT NULL,
    testbed text,
    state text DEFAULT 'queued'::text NOT NULL,
    attempt integer DEFAULT 0 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    worker text,
    queued_at timestamp with time zone DEFAULT now() NOT NULL,
    claimed_at timestamp with time zone,
    lease_ends_at timestamp with time zone,
    checks text[],
    CONSTRAINT jobs_state_check CHECK ((state = ANY (ARRAY['queued'::text, 'running'::text, 'closed'::text])))
)
WITH (fillfactor='45');
ALTER TABLE public.jobs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.results (
    id bigint NOT NULL,
    run_id uuid NOT NULL,
    "position" integer NOT NULL,
    implementation text NOT NULL,
    variant text NOT NULL,
    curve text,
    operation text NOT NULL,
    testbed text,
    document json NOT NULL,
    finished_at timestamp with time zone
);
CREATE TABLE public.runs (
    id uuid NOT NULL,
    number bigint NOT NULL,
    owner text NOT NULL,
    private boolean NOT NULL,
    branch text NOT NULL,
    revision text,
    purpose text NOT NULL,
    archive_sha256 text NOT NULL,
    idempotency_key text,
    request_sha256 text NOT NULL,
    version text NOT NULL,
    checks text[] NOT NULL,
    profile text NOT NULL,
    budget_seconds double precision NOT NULL,
    seed bigint NOT NULL,
    status text NOT NULL,
    submitted_at timestamp with time zone DEFAULT now() NOT NULL,
    started_at timestamp with time zone,
    finished_at timestamp with time zone,
    rtl_budget_seconds double precision,
    board boolean,
    CONSTRAINT runs_check CHECK (((finished_at IS NULL) = (status = ANY (ARRAY['queued'::text, 'running'::text])))),
    CONSTRAINT runs_purpose_check CHECK ((purpose = ANY (ARRAY['submission'::text, 'schedule'::text, 'bisection'::text, 'confirmation'::text]))),
    CONSTRAINT runs_status_check CHECK ((status = ANY (ARRAY['queued'::text, 'running'::text, 'passed'::text, 'failed'::text, 'error'::text, 'cancelled'::text])))
);
CREATE VIEW public.latest_results AS
 SELECT DISTINCT ON (runs.owner, runs.private, runs.branch, results.implementation, results.variant, results.curve, results.operation, results.testbed) results.id,
    results.run_id,
    results."position",
    runs.owner,
    runs.private,
    runs.branch,
    runs.revision,
    runs.profile,
    results.implementation,
    results.variant,
    results.curve,
    results.operation,
    results.testbed,
    results.finished_at,
    results.document
   FROM (public.results
     JOIN public.runs ON ((runs.id = results.run_id)))
  WHERE ((results.finished_at IS NOT NULL) AND (runs.purpose <> ALL (ARRAY['bisection'::text, 'confirmation'::text])))
  ORDER BY runs.owner, runs.private, runs.branch, results.implementation, results.variant, results.curve, results.operation, results.testbed, runs.number DESC;
CREATE TABLE public.owners (
    name text NOT NULL
);
CREATE TABLE public.pins (
    run_id uuid NOT NULL
);
ALTER TABLE public.results ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.results_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
ALTER TABLE public.runs ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.runs_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.samples (
    run_id uuid NOT NULL,
    "position" integer NOT NULL,
    check_name text NOT NULL,
    content bytea NOT NULL
);
CREATE TABLE public.tokens (
    id uuid NOT NULL,
    number bigint NOT NULL,
    owner text NOT NULL,
    role text NOT NULL,
    sha256 text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp with time zone,
    CONSTRAINT tokens_role_check CHECK ((role = ANY (ARRAY['admin'::text, 'submit'::text])))
);
ALTER TABLE public.tokens ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.tokens_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.trace_analyses (
    id uuid NOT NULL,
    number bigint NOT NULL,
    owner text NOT NULL,
    private boolean NOT NULL,
    document json NOT NULL,
    submitted_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.trace_analyses ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.trace_analyses_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.workers (
    id text NOT NULL,
    document json NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    seen_at timestamp with time zone NOT NULL,
    live_until timestamp with time zone NOT NULL
);
INSERT INTO public.alembic_version VALUES ('3');
INSERT INTO public.archives VALUES ('d7a984d1b1093473082b56d4750c8d45d174d7ab382bd0b72da89995020c5d3b', '\x1f8b0800000000000003ed1afd53db38767fce5fa109d3ae0d21d829dbd2523a4369683b4bb70cb4bb77c7058f6c2bc4c5b183ec908f2ef7b7df7bfab0e52440f7aeeddeecf94d0b89a4f725bd4f8960ccaf597bf0c3b70407e0f1f6b6f80db0f8db751f15736afc4967dbfd8138df542a05e32ca71c587e0f5eff83b0b54e7e797bfa81fcbcd9d979f48cccce3b64834c67648f4ccf1fc1473a15237e9b7c183012d330649c8429cb4892e624612c24b44dd6b71a6b513f09599f1c7c3cf9b5ebbd69acc1972861c577589004f13864e47996875192b7072f1ac5aa57ddd727dd2e01198aa137fb47bf764f894b40c40ee9a79cbc3eb43ae772a57d36ee6d596321db18febb36cad080a528663f6271f8634646693c4bd26144e316a14948e6e75647b1b249185d472188efcf48942bf5d20999a43ccc48900e910ccf72a99c92e9ddfb571f8f3e9e92cf9f9da9eb50b7459ca953fdb1238df8e6a6403ae91ebc3d3e797fb07ff465780db0c83c0a408624cbc918b66ac7cbd53ebe3ceb91bd060168fe73ea385ff37ff3ab90759bbb70aa2c09a37ee3cfb6ed1aee07e12a7f6afc775dd7e92cc67ff7c9761dffbf0740c43c4413209447f960c830f0e4039a936c1ce51944cd9911459f916c90f2bc2543134df2cd3c1a32195bfb94933e4f87800d91936639d3b1532586c3b7dda3574662d0dfcbc4d00c6431d2c4b13e91eb42cbf38e0f8ede7d3cf23cdb482293e11022238f12cc236b2cae20ec9fbcf30ebbfb1f3e9e74bdfdeea98947f9d04b58aad0449c2a44faedfdc9ab5362a964b4451e6f8bd462a6a443efe5df3f405ab28e5e7adda3eebbee2f1fd4c896ca5876a391cf460c55ce723e0e72f25944560ce48fb7219263863913ac7abb8d1b637b77bf08b343d649893d4e380bc7010b7745f61bd0b87fe6f660096645f1cde9b54894104aaec634e422b348a7c7c359c9af944852907a09762c664396e492d97e1c9334815200723385cf73c6d34c66529f721e41a570c9d828132601197514c54c19c9905e46c90508e5739a040392f64512068954f28b921877bc507d48b34b2fed5bc5801fe5f6e2fee022a85c36616e57cc781ecd869e67359be419696ef0a6854b6c5bce72968f7922b04037a112c55a874c068c3321b5a018652463b934730a5b9031b16085b8c6ce41a5e42136d8a339da32d7f8adaaec5a212c762c98201168e3ecc2afe7f2c8e1e3c6862dd620d0b6b088a847cef7a044d35f1e2a950c1da950f0566139a3a1577eb7aaa5c7ba3f036fb697ad83827850d2dcdcecde2a76e932b7c80e7eb3d323bfef91e2686dc1eecc70b64da802370968f6fc39107d4076c0be77eed5cff390a2db411502b0c759ccb2ac34206a6cbe8fcadd16730c369641d3f686432f8887e3988d22a09245306c89c1eb3c2b47a8dd22cba33e8c3a6087f7462e83fb35f08abdd1e36d0b64f72572c694a197ba66e3a1d8ffea99804fc853c10fcf21b4894fe689201ed85145478b2a6b42dff3c98b1702fd2104451b0fa37034252190d8d55175e93c8a5045b26090a6b19fa69777f846e1dd055a509adbda88d38b2125af0f0e70410ad1e7e997b80e1ef36da815f44f12fd5389fe49a21303cc5d1f518e1b5c1a5ae19c2ded9a9f7a2af06808b40f6c904fc2874b1f4072b72fc6b4b480600901e0801e6f1b5c6e1ae54f7546818e7581d902cd556375674c1b8f468c5bc681ac880983e862707b385815c510a3885d7b5a4f998bd1f337d0f3413125e0034ccbbf5797e192ca66fd6700166d01f14d9355355748ede4fefd0605137909e7cdf21c9a4db12979049505799f30594441e698405d95b344ec06661463abb07bc63e9a805fe7d1288e022af1cb3330568f788a0cfeb0c718cea6c2c6c2895d8dd33c82a40e6be5011b187220806065f0b5cb8e56a7d292a5d28555396b1e553aaa9db6ff98bdd06563c10c5870d643f7260855cc60aab68acfad62d8bf2b1dcb9a684932512f09c98cfc5f0c6324283efeabf45dc7fe62599592b33b05d60332606ac3516238a5184ecf16c1143290ba6dd9db231dbc70f99942a5988d7da03e4133c79b963d79d382d629e2515123c8740a7174afa294d42968eb9a74afd8a742a2a53d42e1a8c6682151303d6399bfa4835e662fb133f1827271607002bc0a9ab31a0dd72eeca26b4a606b522af52d45dbd567994145ce597992faf8745daa8f1a0e81da45857a6e5d4184ead8b2a817a53c96cf579a6cf64cc49928b9663c83e60c8cd71126ecac2858356fb13a5f16450f8cd20994ee7b689a4b1ed1911ea1f3c76ad7d0040aa594f262dc960a1aba5766b5ea3e014345ddb006a916e5290cf34994ad2aca0b6f806894b1958e639682655fa1a7e148fb50ef270193d661c6d1af181b4a36e558517a8154f70789428928f3b0195b3ecfd25d93d98a22714909dd6b2e2a03d850b26be1a186971da92e511e141daa21b10b31da129864137ed9a2587974877f842c48437667335228f85f9cc662f3231840a4b3d416a8eec396a6ad7a92fb0fe33a8d4202a7892a54852f0d8fde9562166f188a0a562b81eb29a66ddc70a3d12a16c8466ae9a6a268a72a27581250c708a4456f06c7041f2b5dd70daa5bdff2fe0540bee8f829e5613b4f87f1b7e071cffb9fb3fdd3e3eafdaf0bd0a9ef7fbf0724748859adc9a67408b573b311b22ce0d1081b111c7f9726f9453a647ca61fffa0ec18c5147e1e341be2c216975d76761ec157181f66f0fdac59b9216ef6205a90ee355269e3f5638cf509a47248e2fd34165433e28fa33857f5e6e6fb8eea9860024aaf003aea94b7c987545c24426d209687d9b3c61a903e3bbba63c027659af075fb5521741d0bc6b1ee44d2e36df83e46be5fda41ec7c17e4c2fa43eb8aaf7178c75594063cab12a6b07df8ac73dfebfedba8f16fcdfe9fcf4a4f6ffef0150565f1ee30510d6d5cbce0e8dc5513a62735166bfa203ea13ebe00d3ecb3f7dfad456ef3bfaf946bd2536cdb77e33bfe083bf7aa19f22650a5d4184770234237fdbfa877c391043587044493f4aa27c86a1c1dd726e7faed0c5d4b445e6f846d1e754dcc3ec16159928c5b2091d7951dfd2d3641dcaf8f2cb2d3d40b100c2140482755568aee3d57741cafeac7a0bbaf902a4f0e54f20d222e5c45c4ccce584ba315ff75792910480637b918ea4803325a19b6257f10617f6359fa4721b3332190096d9c00c682683ead4ec940a2d8142b941e6fef865d13a5d2cbe63d6cfcdd68e0ab1db73109b471783ca9c8f7314e6762b24e6785d247b3e6cb090a2425e687b8ccdc285055d3c7ce0577caf5080b91bb3422fb4ca2751c00c8517359b4e0db9da5324644a5aa8b15a38b56c3a3505534d8dfa730e9851abe673db36d74d51a3b93a5f7489d8f7ca605d7614e958bfc7962dd2e5d2c8486b26c70bfd401925d00898cf8cafd0002d360efaaea44202fb4c71cd246ee66f6e5af824a8065c1c0037442c3051eea22fd378426719e10e70386e935308bf39be058a7741edf42d302a1ae2b07854947f6894a4241bb100ef2c03aa5afd8a8f024d600cfc5b020d64019630321542ddf14a85ad0d687b7ab07fb47f724bb7654607c0bcd44f57d01e594fb09fc216c9c6b791b201d331e721775ae42177a5cf96f3423cf4399cc7e9a93989da480be58efd65446f8acd9e6124e078f313c7e92493db7b2ce238867a8c1153556ce181c9eb227dfb5c71cdb9e9bfdcc1c8c35de1dd688f78d6eaf6a8e28c737bc1c5afa6261d93e0d4347b455c535f20e2a720af196ac0cd565070240531ebaea6bf40388b21cd2d52466eadea90f669f4165baab95ad2ab99ba2caaa003fb2bc415ec048dd23d0ec130f1f93ac106bda5bca5c882fae038cb80204e6d1e976725af19642c9099e20a58c13f7d135455ba58bec2cb4b0a33b98353a9ea4a4a2af03918a5feec52a6861a6aa8a1861a6aa8a1861a6aa8a1861a6aa8a1861a6aa8a1861a6aa8a1861a6aa8a1861a6aa8a1861a6aa8e1ff0afe0db444afb800500000');
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (1, '85447346-b3d1-4807-9b54-c91d5572075b', 'run', '{"status": "queued"}');
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (2, '85447346-b3d1-4807-9b54-c91d5572075b', 'run', '{"status": "running"}');
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (3, '85447346-b3d1-4807-9b54-c91d5572075b', 'variant', '{"position": 0, "implementation": "example", "name": "default", "curve": "k283", "operation": "scalarmult", "checks": {"verify": "running", "bench": "queued", "size": "queued", "timing": "queued"}}');
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (4, '85447346-b3d1-4807-9b54-c91d5572075b', 'variant', '{"position": 0, "implementation": "example", "name": "default", "curve": "k283", "operation": "scalarmult", "checks": {"verify": "correct", "bench": "running", "size": "queued", "timing": "queued"}}');
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (5, '85447346-b3d1-4807-9b54-c91d5572075b', 'variant', '{"position": 0, "implementation": "example", "name": "default", "curve": "k283", "operation": "scalarmult", "checks": {"verify": "correct", "bench": "done", "size": "running", "timing": "queued"}}');
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (6, '85447346-b3d1-4807-9b54-c91d5572075b', 'variant', '{"position": 0, "implementation": "example", "name": "default", "curve": "k283", "operation": "scalarmult", "checks": {"verify": "correct", "bench": "done", "size": "done", "timing": "running"}}');
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (7, '85447346-b3d1-4807-9b54-c91d5572075b', 'variant', '{"position": 0, "implementation": "example", "name": "default", "curve": "k283", "operation": "scalarmult", "checks": {"verify": "correct", "bench": "done", "size": "done", "timing": "inconclusive"}}');
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (8, '85447346-b3d1-4807-9b54-c91d5572075b', 'run', '{"status": "passed"}');
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (9, '010ea545-d435-41f5-bb41-2de633bcdd2d', 'run', '{"status": "queued"}');
INSERT INTO public.implementations VALUES ('example', 'admin');
INSERT INTO public.jobs OVERRIDING SYSTEM VALUE VALUES (1, '85447346-b3d1-4807-9b54-c91d5572075b', 0, 'admin', '{"x86_64": ["gcc"], "aarch64": ["gcc"]}', 'intel-xeon-processor-6-207-calibrated', 'closed', 1, 0, 'vm-8e827958', '2026-12-26 11:19:21.930631+00', '2026-12-26 11:19:27.250039+00', '2026-12-26 11:20:02.70295+00', NULL);
INSERT INTO public.jobs OVERRIDING SYSTEM VALUE VALUES (2, '010ea545-d435-41f5-bb41-2de633bcdd2d', 0, 'admin', '{"x86_64": ["gcc"], "aarch64": ["gcc"]}', NULL, 'queued', 0, 0, NULL, '2026-12-26 11:19:47.955102+00', NULL, NULL, NULL);
INSERT INTO public.owners VALUES ('admin');
INSERT INTO public.results OVERRIDING SYSTEM VALUE VALUES (1, '85447346-b3d1-4807-9b54-c91d5572075b', 0, 'example', 'default', 'k283', 'scalarmult', 'intel-xeon-processor-6-207-calibrated', '{"implementation": "example", "name": "default", "description": "Montgomery ladder in plain C", "kind": "c", "curve": "k283", "operation": "scalarmult", "threads": 1, "coordinates": "xy", "published": [], "claims": {"constant-time": "untested"}, "known_refuted": [], "testbed": {"id": "intel-xeon-processor-6-207-calibrated", "cpu": "Intel(R) Xeon(R) Processor (family 6, model 207)", "counter": "calibrated"}, "build": {"compiler": "gcc 12.2.0", "flags": ["-march=native", "-ffunction-sections", "-fdata-sections", "-O2", "-DLB_CURVE_K283=1", "-DLB_ELEMENT_BYTES=36", "-DLB_SCALAR_BYTES=36"], "source_sha256": "b6950a774313265385c8b507c2e32af07d28e2f50e539f66a8515f8f090572fc", "binary_sha256": "372675a903e0b52d7c0f8f2151ea023fe71322a61c7583643862beed4cbe30cb", "isolation": ["landlock", "seccomp", "own user", "limits"]}, "checks": {"verify": {"status": "done", "verdict": "correct", "cases": 7, "failed_edge_cases": []}, "bench": {"status": "done", "cycles": 1153167.0, "ci95": [447031.0, 6705601.0], "counter": "calibrated", "noisy": true, "samples": 46, "quiet_samples": 0, "processes": 1}, "size": {"status": "done", "code_bytes": 8404, "stack_bytes": 1208, "static_bytes": 0, "excludes": []}, "timing": {"status": "done", "verdict": "inconclusive", "max_t": 0.0, "measurements": 0, "message": "no call fitted in the budget", "classes": []}}}', '2026-12-26 11:19:33.502639+00');
INSERT INTO public.results OVERRIDING SYSTEM VALUE VALUES (2, '010ea545-d435-41f5-bb41-2de633bcdd2d', 0, 'example', 'default', 'k283', 'scalarmult', NULL, '{"implementation": "example", "name": "default", "description": "Montgomery ladder in plain C", "kind": "c", "curve": "k283", "operation": "scalarmult", "threads": 1, "coordinates": "xy", "published": [], "claims": {"constant-time": "untested"}, "known_refuted": [], "checks": {"verify": {"status": "queued"}}}', NULL);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES ('85447346-b3d1-4807-9b54-c91d5572075b', 1, 'admin', false, 'main', 'r1', 'submission', 'd7a984d1b1093473082b56d4750c8d45d174d7ab382bd0b72da89995020c5d3b', NULL, 'c9718aa1de435eedd5e0ae6b8964dac87078c7f44ac863e962b06a83eb9d71c9', '0.1.0', '{verify,bench,size,timing}', 'standard', 0.05, 2054413133311144, 'passed', '2026-12-26 11:19:21.930631+00', '2026-12-26 11:19:27.311821+00', '2026-12-26 11:19:33.502639+00', 0.05, NULL);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES ('010ea545-d435-41f5-bb41-2de633bcdd2d', 2, 'admin', false, 'main', NULL, 'submission', 'd7a984d1b1093473082b56d4750c8d45d174d7ab382bd0b72da89995020c5d3b', NULL, '745f71def821a06ae93759522cb7bb5169743d34fde9fc41c3676180ee87907b', '0.1.0', '{verify}', 'standard', 30, 3117636059352559, 'queued', '2026-12-26 11:19:47.955102+00', NULL, NULL, 300, NULL);
INSERT INTO public.samples VALUES ('85447346-b3d1-4807-9b54-c91d5572075b', 0, 'bench', '\x504b030414000000080000002100bed475eac4010000f00100000a0014006379636c65732e6e707901001000f001000000000000c4010000000000009bec17ea1b10c9c850c650ad9e925a9c5ca46ea5a06e9366a1aea3a09e965f54529498179f5f94920a12774bcc294e058a17672416a402f91a26663a9a3a0ab50ae403aecb53ead5a6ec30747c19e59c672d62e878650e6ba7566d90e381356d8fbe2c3576bcb35a79dddf0b868eceb9212d8a06868e0b9e1efe9e9964e4982dfc2686b1d2d0f1f1a5d32dc9e70d1dd3c3b647cd773474d4e4af0f133f67e468df1578226f6398a355eb450d435d1f47ebdb0ac9679f1a39f2b37fbe5de162e2e873a8fce7d393468e0a737ead613f63e498a82efc9127acc89133ede284c9f9468e67e6717768bc8d77fcb874b5916fa38de33df31cb399d9468ee59f152c96dd8b723cc6f23c3d9329c431f3929775caab50c70367bab2d8138d1def7f73cdfeb7c6c8f1b574d28e931cc68ea6476f452f1033744c6015789530d5d0912543c8f49f6c982337e72e9f4905868eb2170e2dffd769e4f89ecfef3dfbf20247f738b59c6b6c868edf3f5d7d70fabf81e3d3f63ad73b530c1c65eacc8f2d9f68e2e8fcf6fdded28b668ebcbe376ba4181d1d3b332ca76ed235745cb389b35a6291a1e39958c6fe8b17c21d252a24ae2ae9bb381ebc3e73627f8da1e3369fb7bfeccc8d1d01504b030414000000080000002100cd2cf20957000000ae0000000a0014007374656164792e6e707901001000ae0000000000000057000000000000009bec17ea1b10c9c850c650ad9e925a9c5ca46ea5a05e9364a8aea3a09e965f54529498179f5f94920a12774bcc294e058a17672416a402f91a26663a9a3a0ab50ae4032e46460606208652600c24c01403840922612c00504b030414000000080000002100a059a8f1b8010000f00100000b0014006f6e5f636f72652e6e707901001000f001000000000000b8010000000000009bec17ea1b10c9c850c650ad9e925a9c5ca46ea5a06e9366a1aea3a09e965f54529498179f5f94920a12774bcc294e058a17672416a402f91a26663a9a3a0ab50ae403ae59d1b25e7b0a3fd8df4bad7779cdf2c1beebd7af257ad117ecd5c2debbbc63fb601fccd3b74780e1837d9b0f7f433990bef052fe0ed3bff7f6369a667ede8c1fec4fed8c0d34fcf5defe6f9ec0cd00e60ff66f52f64bba351cb417aefef55c30f89c3da373d9eefce7d7edd7b8a69e8863fa60cff16edb2a55a0fa6a65afd507817c4d856fb7e580e6cd7d62f72ff1fc46fb18dfff017b81e6ec3baab9d727e9b0bd9c547eee42cd67f69fc497345903ed5b6370fcb5d0d663f6ff8e5b4fcf31386fdf3ae1dbbdc3b34edb9735de387c1828cfd57446bb1548e7befc9868f1e7bdfd71ebfd59d381e6652bef6513fef0de7ed6dac375b7ef9cb67ff3cbcc6e23d03fed57972ce507ca5b8b593d75dc72c25e86d92eff10d05dfb429cdeef059aa37db1f2ebf11fefedadf42d9fd57e7b63afec166078ebf21dfb1f8e2af71b831ed8bbfe613fcd0e74bf1177d023e733efed77ff90ff7568f529fb6d0717343a70dfb1775a172a7d16e8dfd49d072adb80e60100504b03041400000008000000210069568b3e20010000f0010000090014007469636b732e6e707901001000f00100000000000020010000000000009bec17ea1b10c9c850c650ad9e925a9c5ca46ea5a06e9366a1aea3a09e965f54529498179f5f94920a12774bcc294e058a17672416a402f91a26663a9a3a0ab50ae4032e06068603fa6f0c1c41b4a72f98fe90b93410cc173d6804a65d190dc1f4df0c88bad4e360bac1f8993e98ffd009c2b76f86f0dfaa81d57fa8d91c02a21f886cf3048bfbdb43cce16e84985bac0ae1a7aa83699bf57c05603ea72ac41da97fa3c1fc975f2cc0f44119b078c1e5d670307da413ecce0f3196c160f9c9ce10f30e8742dcc9bb0ce2aee3af75c1f4f6937a60f5d9e160f50de2cd60fe016d1bb03a8be9aab960f1e58720eab367e941f8be60fe81522d88bb393f1a83e9853b6cc1f28b5520ea3e3f03d305271f41fcad7cd4112c2e3c07624fed45034700504b0304140000000800000021002778f996ab010000f00100000c00140073656e74696e656c2e6e707901001000f001000000000000ab010000000000009bec17ea1b10c9c850c650ad9e925a9c5ca46ea5a06e9366a1aea3a09e965f54529498179f5f94920a12774bcc294e058a17672416a402f91a26663a9a3a0ab50ae403aec7ba9f7bb50a981db6dcd9d27a7209b3c354de220ff3a5cc0ecb9bb77f77bec0ecb0b6e770703590d676b428d960c7ec50f9e2a7c2decbcc0eb3a6b8d45cbdc4ec2038cdeef9b665cc0e0133ad9a6a81f44cffe52fce853239f86ad76f15ea6272786c74ab727a0793c3facab5a1c6fe8c0ef1dfd7cff1ddc5e070b88a77fef69f8c70da6441e593e9dbd8e074538e24bbdb7b16876937f69bad5dcde66060aa2428b891cd41660fa35bfd223607f964a1cac21c368785ab676f6139c9ecd0de905ebe7d16b3c33235d1038bbf333b54f73b989cf3627468b930e5ae4d1f1b9cbe3fa77cfa86ad8c0ebdbcff1ecefac2ee206b577496f71dbbc3e57be77926dbf338847de3f15be9c9e390a12dbce9832bb34347d8864efd45cc0edd3a773c3efa0439584f70fa545217e420af1c3ce7a93aa3c39930c50769b7191d0eeab3a63f176371a83976a969be108bc3c7f8866d49e5420eeb3c8c4d3c260b39bc3e71cd7942198b0300504b0304140000000800000021003024ca3a4a000000f00100000d00140068616e645f6f7665722e6e707901001000f0010000000000004a000000000000009bec17ea1b10c9c850c650ad9e925a9c5ca46ea5a06e9366a1aea3a09e965f54529498179f5f94920a12774bcc294e058a17672416a402f91a26663a9a3a0ab50ae4032e865140570000504b0304140000000800000021001e2492b14d000000f00100000900140063616c6c732e6e707901001000f0010000000000004d000000000000009bec17ea1b10c9c850c650ad9e925a9c5ca46ea5a06e9369a1aea3a09e965f54529498179f5f94920a12774bcc294e058a17672416a402f91a26663a9a3a0ab50ae4032e46060818a5e9430300504b0304140000000800000021001e2492b14d000000f001000009001400636f756e742e6e707901001000f0010000000000004d000000000000009bec17ea1b10c9c850c650ad9e925a9c5ca46ea5a06e9369a1aea3a09e965f54529498179f5f94920a12774bcc294e058a17672416a402f91a26663a9a3a0ab50ae4032e46060818a5e9430300504b03041400000008000000210091642b664a000000f00100000b00140070726f636573732e6e707901001000f0010000000000004a000000000000009bec17ea1b10c9c850c650ad9e925a9c5ca46ea5a06e9369a1aea3a09e965f54529498179f5f94920a12774bcc294e058a17672416a402f91a26663a9a3a0ab50ae4032e865140570000504b030414000000080000002100e15adeb448000000ae0000000900140071756965742e6e707901001000ae0000000000000048000000000000009bec17ea1b10c9c850c650ad9e925a9c5ca46ea5a05e9364a8aea3a09e965f54529498179f5f94920a12774bcc294e058a17672416a402f91a26663a9a3a0ab50ae4032e06920000504b030414000000080000002100490c26a74a000000880000001200140073656e74696e656c5f666c6f6f722e6e70790100100088000000000000004a000000000000009bec17ea1b10c9c850c650ad9e925a9c5ca46ea5a06e9366a1aea3a09e965f54529498179f5f94920a12774bcc294e058a17672416a402f91a9a3a0ab50a14012e0326333dbba2aff600504b0102140314000000080000002100bed475eac4010000f00100000a00000000000000000000008001000000006379636c65732e6e7079504b0102140314000000080000002100cd2cf20957000000ae0000000a00000000000000000000008001000200007374656164792e6e7079504b0102140314000000080000002100a059a8f1b8010000f00100000b00000000000000000000008001930200006f6e5f636f72652e6e7079504b010214031400000008000000210069568b3e20010000f00100000900000000000000000000008001880400007469636b732e6e7079504b01021403140000000800000021002778f996ab010000f00100000c00000000000000000000008001e305000073656e74696e656c2e6e7079504b01021403140000000800000021003024ca3a4a000000f00100000d00000000000000000000008001cc07000068616e645f6f7665722e6e7079504b01021403140000000800000021001e2492b14d000000f001000009000000000000000000000080015508000063616c6c732e6e7079504b01021403140000000800000021001e2492b14d000000f00100000900000000000000000000008001dd080000636f756e742e6e7079504b010214031400000008000000210091642b664a000000f00100000b000000000000000000000080016509000070726f636573732e6e7079504b0102140314000000080000002100e15adeb448000000ae0000000900000000000000000000008001ec09000071756965742e6e7079504b0102140314000000080000002100490c26a74a0000008800000012000000000000000000000080016f0a000073656e74696e656c5f666c6f6f722e6e7079504b0506000000000b000b0073020000fd0a00000000');
SELECT pg_catalog.setval('public.events_id_seq', 9, true);
SELECT pg_catalog.setval('public.jobs_id_seq', 2, true);
SELECT pg_catalog.setval('public.results_id_seq', 2, true);
SELECT pg_catalog.setval('public.runs_number_seq', 2, true);
SELECT pg_catalog.setval('public.tokens_number_seq', 2, true);
SELECT pg_catalog.setval('public.trace_analyses_number_seq', 1, false);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.archives
    ADD CONSTRAINT archives_pkey PRIMARY KEY (sha256);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.implementations
    ADD CONSTRAINT implementations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.owners
    ADD CONSTRAINT owners_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.pins
    ADD CONSTRAINT pins_pkey PRIMARY KEY (run_id);
ALTER TABLE ONLY public.results
    ADD CONSTRAINT results_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.results
    ADD CONSTRAINT results_run_id_position_key UNIQUE (run_id, "position");
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_number_key UNIQUE (number);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_owner_idempotency_key_key UNIQUE (owner, idempotency_key);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.samples
    ADD CONSTRAINT samples_pkey PRIMARY KEY (run_id, "position", check_name);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_number_key UNIQUE (number);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_sha256_key UNIQUE (sha256);
ALTER TABLE ONLY public.trace_analyses
    ADD CONSTRAINT trace_analyses_number_key UNIQUE (number);
ALTER TABLE ONLY public.trace_analyses
    ADD CONSTRAINT trace_analyses_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);
CREATE INDEX events_of_run ON public.events USING btree (run_id, id);
CREATE INDEX jobs_of_run ON public.jobs USING btree (run_id);
CREATE INDEX queued_jobs ON public.jobs USING btree (owner, queued_at, id) WHERE (state = 'queued'::text);
CREATE INDEX running_jobs ON public.jobs USING btree (worker) WHERE (state = 'running'::text);
CREATE INDEX turns ON public.jobs USING btree (owner, claimed_at) WHERE (claimed_at IS NOT NULL);
CREATE TRIGGER keep_finished BEFORE UPDATE ON public.archives FOR EACH ROW EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER keep_finished BEFORE INSERT OR DELETE OR UPDATE ON public.results FOR EACH ROW EXECUTE FUNCTION public.refuse_change_if_run_finished();
CREATE TRIGGER keep_finished BEFORE DELETE OR UPDATE ON public.runs FOR EACH ROW WHEN ((old.finished_at IS NOT NULL)) EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER keep_finished BEFORE INSERT OR UPDATE ON public.samples FOR EACH ROW EXECUTE FUNCTION public.refuse_change_if_run_finished();
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.implementations
    ADD CONSTRAINT implementations_owner_fkey FOREIGN KEY (owner) REFERENCES public.owners(name);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_run_id_position_fkey FOREIGN KEY (run_id, "position") REFERENCES public.results(run_id, "position");
ALTER TABLE ONLY public.pins
    ADD CONSTRAINT pins_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.results
    ADD CONSTRAINT results_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_archive_sha256_fkey FOREIGN KEY (archive_sha256) REFERENCES public.archives(sha256);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_owner_fkey FOREIGN KEY (owner) REFERENCES public.owners(name);
ALTER TABLE ONLY public.samples
    ADD CONSTRAINT samples_run_id_position_fkey FOREIGN KEY (run_id, "position") REFERENCES public.results(run_id, "position");
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_owner_fkey FOREIGN KEY (owner) REFERENCES public.owners(name);
ALTER TABLE ONLY public.trace_analyses
    ADD CONSTRAINT trace_analyses_owner_fkey FOREIGN KEY (owner) REFERENCES public.owners(name);
