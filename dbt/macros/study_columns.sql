{# The columns that differ from study to study. #}

{% macro first_column_of(query) %}
    {# While dbt only parses, there is no warehouse to ask. #}
    {{ return(run_query(query).columns[0].values() | list if execute else []) }}
{% endmacro %}

{% macro imported_names(kind) %}
    {{ return(first_column_of(
        "select name from " ~ source('raw', 'imported_columns')
        ~ " where kind = '" ~ kind ~ "' order by name"
    )) }}
{% endmacro %}

{# One column for each factor, out of a map of levels. Each is preceded by a comma. #}
{% macro factor_columns(levels) %}
    {% for name in first_column_of(
        "select factor from " ~ source('raw', 'factors') ~ " group by factor order by min(rowid)"
    ) %}
    , {{ levels }}[{{ literal(name) }}] as {{ identifier(name) }}
    {% endfor %}
{% endmacro %}

{# A package's YAML columns that are marked as a metric or a feature: their one definition. #}
{% macro marked_columns(package) %}
    {% set found = [] %}
    {% for node in (graph.nodes.values() | sort(attribute='name') if execute else [])
        if node.resource_type == 'model' and node.package_name == package %}
        {% for column in node.columns.values() %}
            {% set marks = dict(column.meta, **column.config.meta) %}
            {% if marks.get('kind') is not none %}
                {% do found.append(dict(marks, name=column.name, description=column.description, model=node)) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{% macro built_in_columns() %}
    {{ return(marked_columns('promptcause')) }}
{% endmacro %}

{% macro dictionary_row(column) -%}
    (
    {%- for field in ['name', 'kind', 'label', 'description', 'good_direction', 'unit'] -%}
        {{ literal(column.get(field)) }}{{ ', ' if not loop.last }}
    {%- endfor -%}
    )
{%- endmacro %}
