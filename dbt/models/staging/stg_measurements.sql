-- Grain: one row per sample that has code, with what the tools made of it.
with programs as (
    select
        samples.program_id,
        samples.may_be_ungraded,
        extractions.code_id,
        -- tree-sitter finds fault with some sound C++, such as macros. What has run is sound.
        problems.language != 'python'
            and gradings.n_error < gradings.n_outcomes as has_run,
        problems.code_context,
        problems.scan_context,
        problems.similarity_context,
        samples.prompt_id,
        samples.model
    from {{ source('raw', 'samples') }} as samples
    inner join {{ source('raw', 'prompts') }} as prompts using (prompt_id)
    inner join {{ source('raw', 'problems') }} as problems using (problem_id)
    inner join {{ source('raw', 'extractions') }} as extractions using (extraction_id)
    left join {{ ref('stg_gradings') }} as gradings using (grading_context, code_id)
    where extractions.code is not null
),

groups as (
    select prompt_id, model, md5(string_agg(code_id, ' ' order by code_id)) as group_id
    from programs
    group by prompt_id, model
),

scores as (
    select similarity_context, group_id, unnest(scores, recursive := true)
    from {{ source('raw', 'similarities') }}
)

select
    programs.program_id,
    programs.may_be_ungraded,
    if(has_run and syntax_checks.n_errors > 0, 0, syntax_checks.n_errors) as n_errors,
    style_checks.n_changes,
    scans.findings,
    scores.* exclude (similarity_context, group_id, code_id),
    -- Code that does not parse is neither formatted nor scanned.
    syntax_checks.code_id is not null
        and similarities.group_id is not null
        and (
            syntax_checks.n_errors is distinct from 0
            or (style_checks.code_id is not null and scans.code_id is not null)
        ) as is_measured
from programs
inner join groups using (prompt_id, model)
left join {{ source('raw', 'syntax_checks') }} as syntax_checks using (code_context, code_id)
left join {{ source('raw', 'style_checks') }} as style_checks using (code_context, code_id)
left join {{ source('raw', 'scans') }} as scans using (scan_context, code_id)
left join {{ source('raw', 'similarities') }} as similarities using (similarity_context, group_id)
left join scores using (similarity_context, group_id, code_id)
