{# What can be wrong with a study's own metrics and features, said in its author's terms. #}

{% macro refuse(column, fault) %}
    {% do exceptions.raise_compiler_error(
        "The column `" ~ column.name ~ "` of the study's model `" ~ column.model.name ~ "` " ~ fault
    ) %}
{% endmacro %}

{# Plain dbt cannot link a study's models itself, and must not pass over them in silence. #}
{% macro check_own_models_are_linked() %}
    {% set study = env_var('PROMPTCAUSE_STUDY') %}
    {% set files_in_study = "from glob(" ~ literal(modules.re.sub('([*?\\[])', '[\\1]', study)) %}
    {% if first_column_of(files_in_study ~ " || '/models/**/[!.#~]*.sql')")
        and not first_column_of(files_in_study ~ " || '/.dbt/study/*.yml')") %}
        {% do exceptions.raise_compiler_error(
            "The models in " ~ study ~ "/models were not built, because dbt does not know of them "
            ~ "yet. Run `promptcause dbt DIR build` once; plain dbt finds them from then on."
        ) %}
    {% endif %}
{% endmacro %}

{% macro check_own_names(columns) %}
    {% if columns %}
        {% set owners = {} %}
        {% for owner, names in [
            ('a built-in column', var('fixed_columns')),
            ('an imported column', first_column_of('select name from raw.imported_columns')),
            ('a built-in metric or feature', built_in_columns() | map(attribute='name')),
            ('a factor', first_column_of('select factor from raw.factors')),
        ] %}
            {% for name in names %}{% do owners.update({name | lower: owner}) %}{% endfor %}
        {% endfor %}
        {% for column in columns %}
            {% do check_marks(column) %}
            {% if column.name | lower in owners %}
                {% do refuse(column, "has the name of " ~ owners[column.name | lower] ~ ". Rename it.") %}
            {% endif %}
            {% do owners.update({column.name | lower: "a column of `" ~ column.model.name ~ "`"}) %}
        {% endfor %}
    {% endif %}
{% endmacro %}

{% macro check_marks(column) %}
    {% for key, allowed in [
        ('kind', ['metric', 'feature']), ('good_direction', ['higher', 'lower']), ('unit', ['share'])
    ] if column.get(key) is not none and column[key] not in allowed %}
        {% do refuse(column, "has the " ~ key ~ " `" ~ column[key] ~ "`. Use " ~ allowed | join(' or ') ~ ".") %}
    {% endfor %}
    {% if column.model.config.materialized == 'ephemeral' %}
        {% do refuse(column, "cannot be read, because the model is ephemeral. Make it a table.") %}
    {% endif %}
{% endmacro %}

{# Return the columns that say whose value each row holds, having checked that they do. #}
{% macro checked_keys(column) %}
    {% set table = relation_of(column.model) %}
    {% set present = first_column_of("describe " ~ table) | map('lower') | list %}
    {% set keys = ['prompt_id'] if column.kind == 'feature'
        else ['program_id'] if 'program_id' in present
        else ['prompt_id', 'model'] %}
    {% if column.name | lower not in present %}
        {% do refuse(column, "is in its YAML, but not in its SQL.") %}
    {% elif keys | reject('in', present) | list %}
        {% do refuse(column, "needs " ~ ("`prompt_id`" if column.kind == 'feature'
            else "`program_id`, or `prompt_id` and `model`,") ~ " beside it.") %}
    {% endif %}

    {% set name, key = identifier(column.name), keys | join(', ') %}
    {% if first_column_of("select 1 from " ~ table ~ " group by " ~ key ~ " having count(*) > 1 limit 1") %}
        {% do refuse(column, "has several rows for one " ~ keys | join(' and ') ~ ". Aggregate them.") %}
    {% elif first_column_of("select 1 from " ~ table ~ " where " ~ name
        ~ " is not null and try_cast(" ~ name ~ " as double) is null limit 1") %}
        {% do refuse(column, "holds something other than numbers.") %}
    {% endif %}
    {{ return(keys) }}
{% endmacro %}
