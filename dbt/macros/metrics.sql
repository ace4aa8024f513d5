{# The share of a program's tests with one outcome. It is null for an ungraded program. #}
{% macro share_of(outcome) -%}
    len(list_filter(outcomes, lambda outcome: outcome = '{{ outcome }}')) / len(outcomes)
{%- endmacro %}
