-- Grain: one row per token of the prose of a text. `position` and `head` count from 0.
with tokens as (
    select
        parse_id,
        unnest(tokens, recursive := true),
        generate_subscripts(tokens, 1) - 1 as position
    from {{ ref('stg_parses') }}
)

select *, is_word and pos in ('NOUN', 'PROPN', 'VERB', 'ADJ', 'ADV') as is_content
from tokens
