select trial_id, unnest(programs, max_depth := 2)
from {{ ref('stg_trials') }}
