select
    program_id,
    (generate_subscripts(outcomes, 1) - 1)::integer as test_index,
    unnest(outcomes) as outcome,
    unnest(details) as detail
from {{ ref('stg_samples') }}
