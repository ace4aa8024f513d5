-- Grain: one row per distinct text of the study, a prompt or an original.
{% set identifier = [
    '`[^`\\n]+`',
    "[''\"‘“$][A-Za-z_]\\w*[''\"’”$]",
    '\\b[A-Za-z_]\\w*[(\\[]',
    '\\b\\w*(?:[A-Za-z]\\d*_|_[A-Za-z]|[a-z][A-Z])\\w*',
    '(?:^|[ (])[b-zB-HJ-Z]\\d?\\b\\.?\\w?',
] | join('|') %}

select
    parse_id,
    prose,
    verbatim,
    tokens,
    len([1 for token in tokens if token.is_word]) as t_word,
    coalesce(tokens[-1].sentence + 1, 0) as t_sent,
    -- In backticks; one quoted name; called or indexed; snake_case or camelCase; a lone letter.
    [
        regexp_extract(found, '[A-Za-z_]\w*')
        for found in regexp_extract_all(prose, '{{ identifier }}')
        -- Neither `42` nor the start of "e.g." is a name.
        if regexp_matches(found, '[A-Za-z_]') and not regexp_full_match(found, '.?(?i:e\.g|i\.e)')
    ] as identifiers
from {{ source('raw', 'parses') }}
where parse_id in (select unnest([parse_id, original_parse_id]) from {{ source('raw', 'prompts') }})
