-- Grain: one row per parsed text.
-- A phrase is counted at its head: the word that the rest of it depends on.
{% set phrases = ['np', 'vp', 'pp', 'sbar', 'adjp', 'advp'] %}

with counts as (
    select
        parse_id,
        t_word,
        t_sent,
        count(*) filter (
            pos in ('NOUN', 'PROPN', 'PRON') and dependency not in ('compound', 'nmod', 'poss')
        ) as n_np,
        count(*) filter (
            pos in ('VERB', 'AUX') and dependency not in ('aux', 'auxpass', 'amod', 'compound')
        ) as n_vp,
        count(*) filter (dependency in ('prep', 'agent')) as n_pp,
        count(*) filter (dependency in ('advcl', 'ccomp', 'csubj', 'csubjpass', 'relcl')) as n_sbar,
        count(*) filter (pos = 'ADJ' and dependency not in ('amod', 'compound')) as n_adjp,
        count(*) filter (pos = 'ADV' and dependency = 'advmod') as n_advp,
        count(*) filter (dependency = 'relcl') as n_relative,
        count(*) filter (dependency = 'auxpass') as n_passive,
        count(*) filter (dependency = 'conj') as n_conjunct
    from {{ ref('stg_parses') }}
    left join {{ ref('stg_tokens') }} using (parse_id)
    group by all
)

select
    * exclude (t_word, t_sent),
    {%- for above in phrases %}
    {%- for beneath in phrases[:loop.index0] %}
    n_{{ above }} / nullif(n_{{ beneath }}, 0) as {{ above }}_per_{{ beneath }},
    {%- endfor %}
    {%- endfor %}
    {{ per_word_and_sentence('n_(.+)') }}
from counts
