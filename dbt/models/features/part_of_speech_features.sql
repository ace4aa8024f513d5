-- Grain: one row per parsed prompt.
{% set tags = ['adj', 'adp', 'adv', 'aux', 'cconj', 'det', 'noun', 'num', 'pron', 'sconj', 'verb'] %}

select
    parse_id
    {% for tag in tags %}
    {% set has_tag = "filter (pos = '" ~ tag | upper ~ "')" %}
    , count(*) {{ has_tag }} as n_{{ tag }}
    , {{ ratio('n_' ~ tag, 'count(*) filter (is_word)') }} as a_{{ tag }}_pw
    , {{ ratio('count(distinct lower(lemma)) ' ~ has_tag, 'sqrt(n_' ~ tag ~ ')') }} as root_{{ tag }}_var
    {% endfor %}
from {{ ref('stg_tokens') }}
group by parse_id
