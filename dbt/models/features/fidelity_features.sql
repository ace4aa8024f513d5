-- Grain: one row per pair of a parsed prompt and its problem's original.
{% set number_words = 'zero one two three four five six seven eight nine ten'.split() %}

with terms as (
    select
        parse_id,
        list(lower(text) order by position) as words,
        list(distinct lower(lemma)) filter (is_content and not is_stop) as concepts,
        -- "Two" keeps a 2.
        list(list_position({{ number_words }}, lower(text)) - 1) filter (pos = 'NUM') as spelled
    from {{ ref('stg_tokens') }}
    where is_word
    group by parse_id
),

texts as (
    select
        parse_id,
        t_word,
        identifiers,
        coalesce(words, []) as words,
        coalesce(concepts, []) as concepts,
        coalesce(list_transform(words[2:], lambda word, i: words[i] || ' ' || word), []) as bigrams,
        list_distinct(
            [
                replace(number, ',', '')
                for number in regexp_extract_all(prose, '\b\d+(?:,\d{3}\b)*(?:\.\d+)?')
            ]
            || coalesce(spelled, [])::varchar[]
        ) as numbers,
        regexp_extract_all(prose, '\w+') as prose_names,
        prose_names || regexp_extract_all(verbatim, '\w+') as all_names,
        -- A function's name and its parameters: each name that follows "def", "(" or ",".
        regexp_extract_all(
            regexp_replace(
                array_to_string(regexp_extract_all(verbatim, '\bdef \w+\s*\([^)]*'), ' '),
                '\[[^\]]*\]', '', 'g'
            ),
            '(?:\bdef |[(,]\s*\**)([A-Za-z_]\w*)', 1
        ) as signature_names,
        code_lines
    from {{ ref('stg_parses') }}
    left join terms using (parse_id)
)

select
    pairs.*,
    {{ share_found('original.numbers', 'prompt.numbers') }} as kept_numbers,
    {{ share_found('original.identifiers', 'prompt.prose_names') }} as kept_identifiers,
    {{ share_found('original.signature_names', 'prompt.all_names') }} as kept_signature,
    {{ share_found('original.code_lines', 'prompt.code_lines') }} as kept_code_lines,
    {{ share_found('original.concepts', 'prompt.concepts') }} as kept_concepts,
    {{ share_found('original.bigrams', 'prompt.bigrams') }} as kept_bigrams,
    1 - {{ share_found('prompt.concepts', 'original.concepts') }} as new_concept_share,
    len(prompt.numbers) - len(list_intersect(prompt.numbers, original.numbers)) as n_new_number,
    len(list_intersect(prompt.words, original.words))
    / nullif(list_unique(prompt.words || original.words), 0) as word_overlap,
    {{ ratio('prompt.t_word', 'original.t_word') }} as length_ratio
from (select distinct parse_id, original_parse_id from {{ prompts_of_batch() }}) as pairs
inner join texts as prompt on prompt.parse_id = pairs.parse_id
inner join texts as original on original.parse_id = pairs.original_parse_id
