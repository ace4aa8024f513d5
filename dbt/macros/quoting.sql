{# Factors and imported columns are named by users, so their names are always quoted. #}

{% macro identifier(name) -%}
    "{{ name | replace('"', '""') }}"
{%- endmacro %}

{% macro literal(text) -%}
    {%- if text is none -%} null {%- else -%} '{{ text | replace("'", "''") }}' {%- endif -%}
{%- endmacro %}
