select problem_id, missing_reason as reason, is_combination {{ factor_columns('levels') }}
from {{ source('raw', 'prompts') }}
where missing_reason is not null
