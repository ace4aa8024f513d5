{# A ratio with nothing beneath it has no meaning. #}
{% macro ratio(above, beneath) -%}
    ({{ above }})::double / nullif({{ beneath }}, 0)
{%- endmacro %}
