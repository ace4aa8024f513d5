select
    program_id,
    prompt_id,
    problem_id,
    model,
    sample,
    response,
    code,
    n_pass = n_outcomes and n_outcomes > 0 as passed,
    case
        when missing_reason is not null then missing_reason
        when problem_status in ('no_tests', 'reference_fails') then problem_status
        when n_outcomes is null and may_be_ungraded then 'not_graded_yet'
    end as ungraded_reason,
    request,
    served_model,
    finish_reason,
    imported_values
from {{ ref('stg_samples') }}
