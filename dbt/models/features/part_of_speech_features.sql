-- Grain: one row per parsed text.
{% set tags = [
    'adj', 'adp', 'adv', 'aux', 'cconj', 'det', 'intj', 'noun', 'num', 'part', 'pron', 'propn',
    'punct', 'sconj', 'sym', 'verb'
] %}
{% set content_tags = ['noun', 'verb', 'adj', 'adv'] %}

with per_tag as (
    select
        parse_id,
        lower(pos) as tag,
        count(*) as uses,
        count(distinct lemma) as lemmas,
        count(*) filter (is_content) as content_words
    from {{ ref('stg_tokens') }}
    group by all
),

per_text as (
    select
        parse_id,
        map(list(tag), list(uses)) as uses,
        map(list(tag), list(lemmas)) as lemmas,
        sum(content_words) as content_words
    from per_tag
    group by parse_id
),

counts as (
    select
        parse_id,
        t_word,
        t_sent,
        {%- for tag in tags %}
        coalesce(uses['{{ tag }}'], 0) as n_{{ tag }},
        coalesce(lemmas['{{ tag }}'], 0) as n_u{{ tag }},
        lemmas['{{ tag }}'] / uses['{{ tag }}'] as simp_{{ tag }}_var,
        lemmas['{{ tag }}'] / sqrt(uses['{{ tag }}']) as root_{{ tag }}_var,
        {%- endfor %}
        coalesce(content_words, 0) as n_content
    from {{ ref('stg_parses') }}
    left join per_text using (parse_id)
)

select
    * exclude (t_word, t_sent, n_punct),  -- t_punct counts punctuation.
    {%- for above in content_tags %}
    {%- for beneath in content_tags[:loop.index0] %}
    n_{{ above }} / nullif(n_{{ beneath }}, 0) as {{ above }}_per_{{ beneath }},
    {%- endfor %}
    {%- endfor %}
    {{ per_word_and_sentence('n_(content|' ~ tags | join('|') ~ ')') }}
from counts
