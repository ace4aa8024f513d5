-- Grain: one row per parsed text.
-- LingFeat describes the distribution of topics that a topic model finds in a text. Here the same
-- statistics describe two distributions that need no model: the text's content lemmas
-- ("concepts"), and the programming topics that they signal.
with mentions as (
    select parse_id, lower(lemma) as lemma
    from {{ ref('stg_tokens') }}
    where is_content and not is_stop
),

tallies as (
    select parse_id, 'concept' as scale, count(*) as n from mentions group by parse_id, lemma
    union all
    select parse_id, 'topic', count(*)
    from mentions inner join {{ ref('stg_topic_words') }} using (lemma)
    group by parse_id, topic
),

distributions as (
    select parse_id, scale, list(n order by n desc) as tallies, sum(n)::double as total
    from tallies
    group by all
),

statistics as (
    select
        parse_id,
        scale,
        len(tallies) as count,
        list_sum(list_transform(tallies, lambda n, rank: n * rank)) / total as richness,
        tallies[1] / total - 1 / count as clarity,
        if(tallies[1] > tallies[-1], list_kurtosis_pop(tallies) + 3, null) as noise,
        list_sum([n * log2(total / n) for n in tallies]) / total as entropy,
        total
    from distributions
)

select
    parse_id,
    {%- for scale in ['concept', 'topic'] %}
    {%- for statistic in ['richness', 'clarity', 'noise', 'entropy'] %}
    max({{ statistic }}) filter (scale = '{{ scale }}') as {{ scale }}_{{ statistic }},
    {%- endfor %}
    coalesce(max(count) filter (scale = '{{ scale }}'), 0) as n_{{ scale }},
    {%- endfor %}
    coalesce(max(total) filter (scale = 'topic'), 0) / max(total) as topic_word_share
from {{ ref('stg_parses') }}
left join statistics using (parse_id)
group by parse_id
