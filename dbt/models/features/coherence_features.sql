-- Grain: one row per parsed text with a noun and at least two sentences.
-- The entity grid has a row per sentence and a column per noun. A cell holds the noun's strongest
-- role there: subject (3), object (2), other (1), or none (0). Only filled cells are stored.
{% set roles = {'s': 3, 'o': 2, 'x': 1, 'n': 0} %}

with cells as (
    select
        parse_id,
        t_sent,
        lower(lemma) as noun,
        sentence,
        sentence // 200 as run,
        max(case
            when dependency in ('nsubj', 'csubj') then 3
            when dependency in ('dobj', 'dative', 'nsubjpass') then 2
            else 1
        end) as role
    from {{ ref('stg_tokens') }}
    inner join {{ ref('stg_parses') }} using (parse_id)
    where pos in ('NOUN', 'PROPN') and is_word and t_sent > 1
    group by all
),

-- A step leads from one sentence to the next. Steps between two empty cells are the remainder.
steps as (
    select parse_id, t_sent, noun, coalesce(earlier.role, 0) as was, coalesce(later.role, 0) as now
    from (from cells where sentence < t_sent - 1) as earlier
    full join (select * replace (sentence - 1 as sentence) from cells where sentence > 0) as later
        using (parse_id, t_sent, noun, sentence)
),

transitions as (
    select
        parse_id,
        t_sent,
        count(distinct noun) * (t_sent - 1) as all_steps,
        {%- for first, was in roles.items() %}
        {%- for second, now in roles.items() if was or now %}
        count(*) filter (was = {{ was }} and now = {{ now }}) / all_steps
            as grid_{{ first ~ second }},
        {%- endfor %}
        {%- endfor %}
        1 - count(*) / all_steps as grid_nn
    from steps
    group by parse_id, t_sent
),

-- Two sentences are linked when they share a noun. Their pairs grow as the square of a text's
-- length, so they are counted within runs of 200 sentences.
links as (
    select
        parse_id,
        later.sentence - earlier.sentence as distance,
        count(*) as nouns,
        sum(earlier.role * later.role) as weight
    from cells as earlier
    inner join cells as later using (parse_id, noun, run)
    where later.sentence > earlier.sentence
    group by parse_id, earlier.sentence, later.sentence
),

link_totals as (
    select
        parse_id,
        count(*) as links,
        sum(nouns) as nouns,
        sum(weight) as roles,
        {%- for name, value in [('links', 1), ('nouns', 'nouns'), ('roles', 'weight')] %}
        sum(({{ value }} / distance)::decimal(18, 9)) as near_{{ name }},
        {%- endfor %}
    from links
    group by parse_id
)

select
    transitions.* exclude (t_sent, all_steps),
    coalesce(columns('^((near_)?(links|nouns|roles))$'), 0) / t_sent as 'coherence_\1'
from transitions
left join link_totals using (parse_id)
