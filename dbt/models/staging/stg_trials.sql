-- Grain: one row per trial, less the confirmations that no longer apply.
select trials.*, runs.started_at
from {{ source('raw', 'trials') }} as trials
inner join {{ source('raw', 'runs') }} as runs using (run_id)
where purpose != 'confirmation' or trial_id in (from {{ source('raw', 'current_trials') }})
