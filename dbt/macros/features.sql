{# A ratio with nothing beneath it has no meaning. #}
{% macro ratio(above, beneath) -%}
    ({{ above }})::double / nullif({{ beneath }}, 0)
{%- endmacro %}

{# Turns each column whose whole name fits a pattern into its rate per word and per sentence.
   The new columns are named a_X_pw and a_X_ps, where X is the pattern's group. #}
{% macro per_word_and_sentence(pattern) -%}
    columns('^{{ pattern }}$')::double / nullif(t_word, 0) as 'a_\1_pw',
    columns('^{{ pattern }}$')::double / nullif(t_sent, 0) as 'a_\1_ps'
{%- endmacro %}

{# The distinct members of one list that are also in another, as a share of the first. #}
{% macro share_found(sought, among) -%}
    len(list_intersect({{ sought }}, {{ among }})) / nullif(list_unique({{ sought }}), 0)
{%- endmacro %}
