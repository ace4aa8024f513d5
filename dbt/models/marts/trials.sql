select
    trial_id,
    started_at,
    purpose,
    model,
    problem_id,
    to_json(levels) as levels,
    system,
    prompt,
    missing_reason,
    n_samples,
    metrics
from {{ ref('stg_trials') }}
