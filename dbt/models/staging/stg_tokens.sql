-- Grain: one row per token of the prose of a prompt in the study.
with tokens as (
    select parse_id, unnest(tokens, recursive := true), generate_subscripts(tokens, 1) - 1 as position
    from {{ source('raw', 'parses') }}
    semi join {{ source('raw', 'prompts') }} using (parse_id)
)

select *, pos not in ('PUNCT', 'SYM', 'SPACE') as is_word
from tokens
