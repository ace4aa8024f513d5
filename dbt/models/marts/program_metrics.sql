select
    program_id,
    {{ share_of('pass') }} as pass_rate,
    {{ share_of('wrong') }} as wrong_rate,
    {{ share_of('error') }} as run_err_rate,
    {{ share_of('timeout') }} as timeout_rate,
    (pass_rate = 1)::double as solved,
    -- A filtered reply's length and price say nothing about what the wording does to the code.
    if(missing_reason is null, output_tokens, null)::double as output_tokens,
    if(missing_reason is null, cost_usd, null) as cost_usd
from {{ ref('stg_samples') }}
