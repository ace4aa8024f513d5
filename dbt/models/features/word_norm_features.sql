-- Grain: one row per parsed text with a rated word. Without the `norms` extra there is none.
-- Ages are published for lemmas, and frequencies for words as they are written.
with rated as (
    select
        parse_id,
        is_content,
        by_lemma.kuperman_age,
        by_lemma.brysbaert_grade,
        by_form.zipf,
        by_form.log_contexts
    from {{ ref('stg_tokens') }} as tokens
    left join {{ source('raw', 'word_norms') }} as by_lemma on by_lemma.word = tokens.lemma
    left join {{ source('raw', 'word_norms') }} as by_form on by_form.word = lower(tokens.text)
    where is_word and coalesce(by_lemma.word, by_form.word) is not null
),

totals as (
    select
        parse_id,
        sum(kuperman_age) as t_kup,
        sum(brysbaert_grade) as t_bry,
        sum(zipf) as t_subtlex_us_zipf,
        sum(log_contexts) as t_subtlex_us_cd,
        -- A rate per word takes an unrated word, such as a name, for a zero. These leave it out.
        avg(kuperman_age) filter (is_content) as content_kup,
        avg(brysbaert_grade) filter (is_content) as content_bry,
        avg(zipf) filter (is_content) as content_zipf,
        max(kuperman_age) as max_kup,
        avg((kuperman_age >= 10)::integer) as late_word_share,
        avg((zipf < 3)::integer) as rare_word_share,
        count(zipf) as listed_words
    from rated
    group by parse_id
)

select
    totals.* exclude (listed_words),
    {{ per_word_and_sentence('t_(kup|bry|subtlex.+)') }},
    1 - {{ ratio('listed_words', 't_word') }} as unlisted_word_share
from totals
inner join {{ ref('stg_parses') }} using (parse_id)
