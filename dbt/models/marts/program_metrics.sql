-- Grain: one row per sample.
select
    program_id,
    n_pass / n_outcomes as pass_rate,
    n_wrong / n_outcomes as wrong_rate,
    n_error / n_outcomes as run_err_rate,
    n_timeout / n_outcomes as timeout_rate,
    (pass_rate = 1)::double as solved,
    n_errors::double as syn_err,
    gold_sim_cb,
    gold_sim_b,
    mut_sim_cb,
    mut_sim_b,
    n_changes::double as black_count,
    len(findings)::double as semgrep_count,
    findings as semgrep_findings,
    -- A filtered reply's length and price say nothing about what the wording does to the code.
    if(missing_reason is null, output_tokens, null)::double as output_tokens,
    if(missing_reason is null, cost_usd, null) as cost_usd
from {{ ref('stg_samples') }}
left join {{ ref('stg_measurements') }} using (program_id)
