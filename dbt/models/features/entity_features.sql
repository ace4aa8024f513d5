-- Grain: one row per parsed text.
{% set kinds = [
    'person', 'norp', 'fac', 'org', 'gpe', 'loc', 'product', 'event', 'art', 'law', 'language',
    'date', 'time', 'percent', 'money', 'quantity', 'ordinal', 'cardinal'
] %}

with entity_tokens as (
    select *, count(*) filter (starts_entity) over (partition by parse_id order by position) as nth
    from {{ ref('stg_tokens') }}
    where entity is not null
),

entities as (
    select
        parse_id,
        replace(lower(entity), 'work_of_', '') as kind,
        string_agg(lower(text), ' ' order by position) as name
    from entity_tokens
    group by parse_id, nth, entity
),

per_text as (
    select parse_id, histogram(kind) as by_kind, count(*) as n, count(distinct name) as names
    from entities
    group by parse_id
),

counts as (
    select
        parse_id,
        t_word,
        t_sent,
        {%- for kind in kinds %}
        coalesce(by_kind['{{ kind }}'], 0) as t_n_ent_{{ kind }},
        {%- endfor %}
        coalesce(n, 0) as t_n_ent,
        coalesce(names, 0) as t_n_uent
    from {{ ref('stg_parses') }}
    left join per_text using (parse_id)
)

select * exclude (t_word, t_sent), {{ per_word_and_sentence('t_(n_.+)') }}
from counts
