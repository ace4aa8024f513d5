{% set built_in = built_in_columns() | selectattr('kind', 'eq', 'metric') | map(attribute='name') | list %}

with averages as (
    select
        samples.prompt_id,
        samples.model,
        count(*) as n_samples
        {% for name in built_in + imported_names('metric') | reject('in', built_in) | list %}
        {# An import that brings a built-in metric replaces ours, on its own rows. #}
        , favg(if(
            map_contains(samples.imported_values, {{ literal(name) }}),
            samples.imported_values[{{ literal(name) }}],
            {{ 'metrics.' ~ name if name in built_in else 'null' }}
        ) order by samples.sample) as {{ identifier(name) }}
        {% endfor %}
    from {{ source('raw', 'samples') }} as samples
    inner join {{ ref('program_metrics') }} as metrics using (program_id)
    group by samples.prompt_id, samples.model
)

select
    prompts.prompt_id,
    prompts.problem_id,
    averages.model,
    prompts.is_combination
    {{ factor_columns('prompts.levels') }},
    averages.* exclude (prompt_id, model)
from averages
inner join {{ source('raw', 'prompts') }} as prompts on prompts.prompt_id = averages.prompt_id
inner join {{ ref('problems') }} as problems on problems.problem_id = prompts.problem_id
where problems.status != 'reference_fails'
