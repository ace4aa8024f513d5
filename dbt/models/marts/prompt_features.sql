{{ config(materialized='table_in_batches') }}
{% set families = [
    'surface', 'readability', 'lexical_variation', 'part_of_speech', 'entity', 'word_norm',
    'phrase', 'tree', 'coherence', 'semantic', 'task', 'code'
] %}

with prompts as (
    select prompt_id, parse_id, original_parse_id
    from {{ prompts_of_batch() }}
    where missing_reason is null
),

imported as (
    select
        prompt_id
        {% for name in imported_names('feature') %}
        , avg(imported_values[{{ literal(name) }}]) as {{ identifier(name) }}
        {% endfor %}
    from {{ source('raw', 'samples') }}
    semi join prompts using (prompt_id)
    group by prompt_id
),

joined as (
    select *
    from prompts
    {% for family in families %}
    left join {{ ref(family ~ '_features') }} using (parse_id)
    {% endfor %}
    left join {{ ref('fidelity_features') }} using (parse_id, original_parse_id)
    left join imported using (prompt_id)
)

select prompt_id, columns(* exclude (prompt_id, parse_id, original_parse_id))::double
from joined
