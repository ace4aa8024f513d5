create schema if not exists raw;
create schema if not exists marts;
create schema if not exists results;

create table meta.stages (stage varchar primary key, key varchar not null);

-- A raw table with a primary key only ever grows: it holds work that cost money or time.

create table raw.runs (
    run_id varchar primary key,
    started_at timestamp not null,
    study_text varchar not null,
    versions json not null
);

create table raw.replies (
    reply_id varchar primary key,
    run_id varchar not null,
    received_at timestamp not null,
    request json not null,
    sample integer not null,
    seconds double,
    response varchar,
    served_model varchar,
    finish_reason varchar,
    input_tokens bigint,
    output_tokens bigint,
    -- What the budget counts: the cost at that day's price or, without usage, the most it can be.
    charged_usd double not null
);

-- The most that a request in flight can cost. The row goes when its reply is stored, so those
-- that remain are requests that a provider may have billed without our seeing the reply.
create table raw.reservations (
    reservation_id varchar primary key,
    run_id varchar not null,
    usd double not null
);

-- A request that was given up on. Later runs leave its problem until last.
create table raw.failures (
    failure_id varchar primary key,
    run_id varchar not null,
    problem_id varchar not null
);

-- A batch is recorded before it is sent, and counts against the budget until it is settled.
create table raw.batches (
    batch_id varchar primary key,
    model json not null,
    created_at timestamp not null,
    requests struct(reply_id varchar, sample integer, body varchar, usd double)[] not null
);

create table raw.sent_batches (batch_id varchar primary key, provider_id varchar not null);

create table raw.settled_batches (batch_id varchar primary key, status varchar not null);

create table raw.assignments (
    assignment_id varchar primary key,
    problem_id varchar not null,
    slot integer not null,
    levels map(varchar, varchar) not null
);

create table raw.wordings (
    wording_id varchar primary key,
    problem_id varchar not null,
    reply_id varchar,
    wording varchar not null
);

create table raw.extractions (
    extraction_id varchar primary key,
    code_id varchar not null,
    code varchar
);

-- In the next four tables, a null means that the tool could not cope with the program.

create table raw.syntax_checks (
    code_context varchar,
    code_id varchar,
    n_errors integer,
    primary key (code_context, code_id)
);

create table raw.style_checks (
    code_context varchar,
    code_id varchar,
    n_changes integer,
    primary key (code_context, code_id)
);

create table raw.scans (
    scan_context varchar,
    code_id varchar,
    findings varchar[],
    primary key (scan_context, code_id)
);

-- A group is the programs of one prompt and model.
create table raw.similarities (
    similarity_context varchar,
    group_id varchar,
    scores struct(
        code_id varchar,
        gold_sim_cb double,
        gold_sim_b double,
        mut_sim_cb double,
        mut_sim_b double
    )[],
    primary key (similarity_context, group_id)
);

create table raw.gradings (
    grading_context varchar,
    code_id varchar,
    outcomes varchar[] not null,
    details varchar[] not null,
    slowest_seconds double not null,
    primary key (grading_context, code_id)
);

create table raw.parses (
    parse_id varchar primary key,
    -- One paragraph a line.
    prose varchar not null,
    tokens struct(
        text varchar,
        lemma varchar,
        pos varchar,
        tag varchar,
        dependency varchar,
        head integer,
        depth integer,
        sentence integer,
        entity varchar,
        starts_entity boolean,
        is_stop boolean,
        is_word boolean,
        syllables integer
    )[] not null,
    verbatim varchar not null
);

-- A raw table without a primary key describes the study as it now is. Each run replaces it.

create table raw.problems (
    problem_id varchar not null,
    difficulty varchar,
    statement varchar,
    reference varchar,
    n_tests integer not null,
    status varchar not null,
    grading_context varchar,
    language varchar,
    code_context varchar,
    scan_context varchar,
    similarity_context varchar
);

create table raw.factors (
    factor varchar not null,
    level varchar not null,
    kind varchar not null,
    wording varchar,
    is_reference boolean not null
);

create table raw.prompts (
    prompt_id varchar not null,
    problem_id varchar not null,
    levels map(varchar, varchar) not null,
    is_combination boolean not null,
    system varchar,
    prompt varchar,
    parse_id varchar,
    -- The problem's own wording, which the prompt's fidelity is measured against.
    original varchar,
    original_parse_id varchar,
    missing_reason varchar
);

-- Empty without the `norms` extra. Decimals add up to the same total in any order.
create table raw.word_norms (
    word varchar not null,
    kuperman_age decimal(18, 9),
    brysbaert_grade decimal(18, 9),
    zipf decimal(18, 9),
    log_contexts decimal(18, 9)
);

create table raw.samples (
    program_id varchar not null,
    prompt_id varchar not null,
    model varchar not null,
    sample bigint not null,
    reply_id varchar,
    response varchar,
    extraction_id varchar,
    cost_usd double,
    missing_reason varchar,
    -- Set by a run that was told to stop before grading.
    may_be_ungraded boolean not null,
    imported_values map(varchar, double)
);

create table raw.imported_columns (
    name varchar not null,
    kind varchar not null,
    good_direction varchar,
    unit varchar
);
