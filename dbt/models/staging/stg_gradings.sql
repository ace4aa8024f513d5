-- Grain: one row per graded program. Counting comes first, as lists of hundreds of outcomes are
-- slow to join.
select
    grading_context,
    code_id,
    len(outcomes) as n_outcomes,
    {%- for outcome in ['pass', 'wrong', 'error', 'timeout'] %}
    len(list_filter(outcomes, lambda outcome: outcome = '{{ outcome }}')) as n_{{ outcome }},
    {%- endfor %}
    outcomes,
    details
from {{ source('raw', 'gradings') }}
