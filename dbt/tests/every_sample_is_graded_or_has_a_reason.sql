-- A sample that is neither would drop out of every average without a trace.
select program_id
from {{ ref('programs') }}
where (passed is null) = (ungraded_reason is null)
