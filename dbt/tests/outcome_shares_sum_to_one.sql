select program_id
from {{ ref('program_metrics') }}
where abs(pass_rate + wrong_rate + run_err_rate + timeout_rate - 1) > 1e-9
