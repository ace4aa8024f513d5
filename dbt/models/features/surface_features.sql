-- Grain: one row per parsed text.
with counts as (
    select
        parse_id,
        t_word,
        t_sent,
        count(distinct lemma) filter (is_word) as t_uword,
        count(*) filter (is_stop) as t_stopword,
        count(*) filter (not is_word) as t_punct,
        coalesce(sum(length(text)) filter (is_word), 0) as t_char,
        coalesce(sum(syllables), 0) as t_syll,
        count(*) filter (syllables > 2) as t_syll2,
        count(*) filter (syllables > 3) as t_syll3,
        count(*) filter (is_word and length(text) > 6) as t_long_word
    from {{ ref('stg_parses') }}
    left join {{ ref('stg_tokens') }} using (parse_id)
    group by all
),

sentences as (
    select parse_id, max(words) as max_word_ps, sum(words * words) as sum_of_squares
    from (
        select parse_id, count(*) filter (is_word) as words
        from {{ ref('stg_tokens') }}
        group by parse_id, sentence
    )
    group by parse_id
)

select
    counts.*,
    {{ ratio('t_word', 't_sent') }} as a_word_ps,
    {{ per_word_and_sentence('t_(char|syll|stopword|long_word)') }},
    max_word_ps,
    sqrt(t_sent * sum_of_squares - t_word * t_word) / nullif(t_sent, 0) as sd_word_ps,
    len(regexp_extract_all(prose, '[^\n]+')) as t_paragraph
from counts
inner join {{ ref('stg_parses') }} as parses using (parse_id, t_word, t_sent)
left join sentences using (parse_id)
