-- Grain: one row per graded program. Only counts go on, as lists of hundreds of outcomes are slow
-- to join.
select
    grading_context,
    code_id,
    {%- for outcome in ['pass', 'wrong', 'error', 'timeout'] %}
    len(list_filter(outcomes, lambda outcome: outcome = '{{ outcome }}')) as n_{{ outcome }},
    {%- endfor %}
    len(outcomes) as n_outcomes
from {{ source('raw', 'gradings') }}
