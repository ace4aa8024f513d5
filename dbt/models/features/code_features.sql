-- Grain: one row per parsed text. These alone describe what is not prose.
with parts as (
    select
        parse_id,
        code_lines,
        length(regexp_replace(verbatim, '\s+', '', 'g')) as code_characters,
        length(regexp_replace(prose, '\s+', '', 'g')) as prose_characters,
        regexp_extract_all(verbatim, '\bdef \w+\s*\(([^)]*\)[^:\n]*)', 1) as signatures
    from {{ ref('stg_parses') }}
)

select
    parse_id,
    len(code_lines) as n_code_line,
    code_characters as t_code_char,
    {{ ratio('code_characters', 'code_characters + prose_characters') }} as code_share,
    -- An example is a doctest, an assert, a labelled input, or a case with its result.
    len([
        1 for line in code_lines
        if regexp_matches(line, concat_ws(
            '|',
            '^(>>>|assert\b)',
            '^[\W_]*(sample |example )?input\b([\W\d_]*$|\s*:)',
            '^\W*\w+ ?\(.*\)\s*(=|->|➞|→|#|returns?\b)',
            '\bshould (be|return)\b'
        ), 'i')
    ]) as n_example,
    len(signatures) as n_signature,
    len(regexp_extract_all(array_to_string(signatures, ' '), '\w\s*:|->')) as n_type_hint
from parts
