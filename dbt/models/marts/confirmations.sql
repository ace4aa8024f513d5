select distinct on (model, metric) model, metric, guards, started_at
from {{ source('raw', 'confirmations') }}
inner join {{ source('raw', 'runs') }} using (run_id)
order by model, metric, started_at desc
