-- Only a failing reference may keep a sample out of the analysis.
with expected as (
    select prompt_id, model, count(*) as n_samples
    from {{ ref('stg_samples') }}
    where problem_status is distinct from 'reference_fails'
    group by prompt_id, model
)

select prompt_id, model
from expected
full join {{ ref('observations') }} as observations using (prompt_id, model)
where observations.n_samples is distinct from expected.n_samples
