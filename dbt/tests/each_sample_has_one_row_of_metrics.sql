-- A second row would count twice in its observation, and a missing one not at all.
select program_id
from {{ source('raw', 'samples') }} as samples
full join {{ ref('program_metrics') }} as metrics using (program_id)
group by program_id
having count(*) != 1 or count(samples.program_id) != count(metrics.program_id)
