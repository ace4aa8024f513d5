-- The lists are unnested before the join, which would otherwise hold all of them in memory.
with outcomes as (
    select
        grading_context,
        code_id,
        (generate_subscripts(outcomes, 1) - 1)::integer as test_index,
        unnest(outcomes) as outcome,
        unnest(details) as detail
    from {{ source('raw', 'gradings') }}
)

select program_id, test_index, outcome, detail
from outcomes
inner join {{ ref('stg_samples') }} using (grading_context, code_id)
