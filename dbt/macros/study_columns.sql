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

{# The YAML columns that are marked as a metric or a feature: their one definition. #}
{% macro built_in_columns() %}
    {% set found = [] %}
    {% for node in (graph.nodes.values() if execute else []) if node.resource_type == 'model' %}
        {% for column in node.columns.values() if column.config.meta.kind is defined %}
            {% do found.append(dict(column.config.meta, name=column.name, description=column.description)) %}
        {% endfor %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}
