-- No metric is negative or infinite, and no share is above 1. One test spares dbt a node for each.
{% set metrics = built_in_columns() | selectattr('kind', 'eq', 'metric') | list %}

select program_id, metric, value
from {{ ref('program_metrics') }}
unpivot (value for metric in ({{ metrics | map(attribute='name') | join(', ') }}))
where
    not isfinite(value)
    or value < 0
    {% for metric in metrics if metric.unit == 'share' %}
    or (metric = '{{ metric.name }}' and value > 1)
    {% endfor %}
