select prompt_id, problem_id, prompt, system
from {{ source('raw', 'prompts') }}
where missing_reason is null
