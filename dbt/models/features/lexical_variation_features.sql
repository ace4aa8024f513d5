-- Grain: one row per parsed text with at least one word.
with words as (
    select parse_id, lemma, lower(text) as form, row_number() over in_order as place
    from {{ ref('stg_tokens') }}
    where is_word
    window in_order as (partition by parse_id order by position)
),

uses as (
    select *, place - lag(place) over same_lemma as gap, row_number() over same_lemma as nth_use
    from words
    window same_lemma as (partition by parse_id, lemma order by place)
),

counts as (
    select
        parse_id,
        count(*) as n,
        count(*) filter (nth_use = 1) as lemmas,
        count(distinct form) as forms,
        count(*) filter (nth_use = 2) as repeated_lemmas,
        count(*) filter (gap <= 25) as recent_repeats,
        sum(nth_use - 1) as equal_pairs
    from uses
    group by parse_id
)

select
    parse_id,
    {% for types, suffix in [('lemmas', ''), ('forms', '_no_lem')] %}
    {{ types }} / n as simp_ttr{{ suffix }},
    {{ types }} / sqrt(n) as root_ttr{{ suffix }},
    ln({{ types }}) / nullif(ln(n), 0) as bilog_ttr{{ suffix }},
    ln({{ types }}) ** 2 / nullif(ln(n / {{ types }}), 0) as uber_ttr{{ suffix }},
    {% endfor %}
    1 - recent_repeats / n as local_ttr,
    1 - repeated_lemmas / lemmas as hapax_share,
    20000 * equal_pairs / (n * n) as yule_k
from counts
