-- Grain: one row per parsed prompt.
with counts as (
    select
        parse_id,
        count(*) filter (is_word) as t_word,
        count(distinct lower(lemma)) filter (is_word) as t_uword,
        count(*) filter (is_word and is_stop) as t_stopword,
        count(*) filter (pos = 'PUNCT') as t_punct,
        count(distinct sentence) as t_sent,
        coalesce(sum(length(text)) filter (is_word), 0) as t_char
    from {{ ref('stg_tokens') }}
    group by parse_id
)

select
    *,
    {{ ratio('t_word', 't_sent') }} as a_word_ps,
    {{ ratio('t_char', 't_word') }} as a_char_pw,
    {{ ratio('t_stopword', 't_word') }} as a_stopword_pw,
    {{ ratio('t_uword', 't_word') }} as simp_ttr,
    {{ ratio('t_uword', 'sqrt(t_word)') }} as root_ttr
from counts
