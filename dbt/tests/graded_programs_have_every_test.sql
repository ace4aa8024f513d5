select samples.program_id
from {{ ref('stg_samples') }} as samples
inner join {{ source('raw', 'problems') }} as problems using (problem_id)
where samples.n_outcomes != problems.n_tests
