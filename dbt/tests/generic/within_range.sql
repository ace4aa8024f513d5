{% test within_range(model, column_name, low=0, high=none) %}
select {{ column_name }}
from {{ model }}
where
    not isfinite({{ column_name }})
    or {{ column_name }} < {{ low }}
    {% if high is not none %} or {{ column_name }} > {{ high }} {% endif %}
{% endtest %}
