-- Grain: one row per distinct text of the study, a prompt or an original.
select
    parse_id,
    prose,
    verbatim,
    tokens,
    len([1 for token in tokens if token.is_word]) as t_word,
    coalesce(tokens[-1].sentence + 1, 0) as t_sent,
    [
        regexp_extract(found, '[A-Za-z_]\w*')
        for found in regexp_extract_all(prose, concat_ws(
            '|',
            '`[^`\n]+`',  -- in backticks
            '[''"‘“$][A-Za-z_]\w*[''"’”$]',  -- one quoted name
            '\b[A-Za-z_]\w*[(\[]',  -- called or indexed
            '\b\w*(?:[A-Za-z]\d*_|_[A-Za-z]|[a-z][A-Z])\w*',  -- snake_case or camelCase
            '(?:^|[\s(])[b-zB-HJ-Z]\d?\b(?:\.[ge]\b)?'  -- a lone letter, other than "a" and "I"
        ))
        -- Neither `42` nor the start of "e.g." is a name.
        if regexp_matches(found, '[A-Za-z_]') and not regexp_matches(found, '(?i)^\W?(e\.g|i\.e)$')
    ] as identifiers,
    -- A fence or a docstring's quotation mark is no line of its own.
    regexp_extract_all(
        regexp_replace(verbatim, '"{3}|''{3}|(```|~~~)(\w*\s*\n)?', ' ', 'g'), '\S(?:[^\n]*\S)?'
    ) as code_lines
from {{ source('raw', 'parses') }}
where parse_id in (select unnest([parse_id, original_parse_id]) from {{ prompts_of_batch() }})
