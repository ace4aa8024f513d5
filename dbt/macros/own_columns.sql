{#
A study's own metrics and features. They join the marts after every model has been built, so a
user's model can read any mart without making a cycle.
#}

{% macro attach_own_columns() %}
    {# `test` and `compile` change nothing. After a failure, a complaint here would hide its cause. #}
    {% if execute and results and 'model' in results | map(attribute='node.resource_type')
        and not results | selectattr('status', 'in', ['error', 'fail']) | list %}
        {% do check_own_models_are_linked() %}
        {% set columns = marked_columns('study') %}
        {% do check_own_names(columns) %}
        {# After a build of only some models, not every table need exist. #}
        {% set marts = ['dictionary', 'observations', 'prompt_features'] %}
        {% if columns and marts | select('in', built_tables(target.schema)) | list == marts %}
            {% for column in columns if column.model.alias in built_tables(column.model.schema) %}
                {{ attach_column(column) }}
            {% endfor %}
        {% endif %}
    {% endif %}
{% endmacro %}

{% macro attach_column(column) %}
    {% set is_metric = column.kind == 'metric' %}
    {% set mart = target.schema ~ ('.observations' if is_metric else '.prompt_features') %}
    {% set name = identifier(column.name) %}
    {% set keys = checked_keys(column) %}

    alter table {{ mart }} drop column if exists {{ name }};
    create or replace table {{ mart }} as
    with own as (
        select
            {{ 'prompt_id, model' if is_metric else 'prompt_id' }},
            favg(value order by value) filter (isfinite(value)) as {{ name }}
        from (select {{ keys | join(', ') }}, {{ name }}::double as value from {{ relation_of(column.model) }})
        {% if keys == ['program_id'] %}
        inner join raw.samples using (program_id)
        {% endif %}
        group by all
    )
    select mart.*, own.{{ name }}
    from {{ mart }} as mart
    left join own using ({{ 'prompt_id, model' if is_metric else 'prompt_id' }});

    delete from {{ target.schema }}.dictionary where name = {{ literal(column.name) }};
    insert into {{ target.schema }}.dictionary
    values {{ dictionary_row(dict(column, label=column.get('label') or column.name)) }};
{% endmacro %}

{% macro relation_of(model) %}
    {{ return(api.Relation.create(model.database, model.schema, model.alias)) }}
{% endmacro %}

{% macro built_tables(schema) %}
    {{ return(first_column_of(
        "select table_name from information_schema.tables where table_schema = " ~ literal(schema)
    )) }}
{% endmacro %}
