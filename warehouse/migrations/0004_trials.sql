-- A wording that was tried on one problem and one model, outside the randomised design.
-- Its key covers the replies and all that measures them, so a row is never out of date in itself.
create table raw.trials (
    trial_id varchar primary key,
    run_id varchar not null,
    purpose varchar not null,
    model varchar not null,
    problem_id varchar not null,
    -- Those other than the reference. Null for a prompt that a user wrote.
    levels map(varchar, varchar),
    system varchar,
    prompt varchar,
    missing_reason varchar,
    n_samples integer not null,
    metrics map(varchar, double) not null,
    programs struct(
        sample integer,
        response varchar,
        code varchar,
        passed boolean,
        outcomes varchar[],
        ungraded_reason varchar
    )[] not null
);

-- What a finished `optimize --confirm` was asked for.
create table raw.confirmations (
    run_id varchar,
    model varchar,
    metric varchar not null,
    guards varchar[] not null,
    primary key (run_id, model)
);

-- The confirmations' trials that apply to the study as it now is. Each run replaces it.
create table raw.current_trials (trial_id varchar not null);

-- A template's system message, with which its `wording` also begins.
alter table raw.factors add column system varchar;
