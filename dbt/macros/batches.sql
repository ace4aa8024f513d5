{#
The features of a whole study would not fit in memory, since each token is a row. A feature needs
only its prompt and the original, so the same query is run for a batch of prompts at a time.
#}

{% macro batch_number() -%}
    coalesce(sum(strlen(prompt)) over (order by problem_id, prompt_id), 0)::bigint
    // {{ var('bytes_in_a_batch') }}
{%- endmacro %}

{# The prompts of the current batch, or all of them outside a batched model. #}
{% macro prompts_of_batch() -%}
    (
        select prompt_id, parse_id, original_parse_id, missing_reason
        from {{ source('raw', 'prompts') }}
        qualify coalesce({{ batch_number() }} = getvariable('batch'), true)
    )
{%- endmacro %}

{% materialization table_in_batches, adapter='duckdb' %}
    {% set table = this.incorporate(type='table') %}
    {% set batches = first_column_of(
        "select distinct " ~ batch_number() ~ " from raw.prompts order by 1"
    ) %}
    {% call statement('main') %}
        {% for batch in batches or [0] %}
        set variable batch = {{ batch }};
        {{ 'create or replace table ' ~ table ~ ' as' if loop.first else 'insert into ' ~ table }}
        ({{ compiled_code }});
        {% endfor %}
        reset variable batch;
    {% endcall %}
    {% do adapter.commit() %}
    {{ return({'relations': [table]}) }}
{% endmaterialization %}
