-- One test for all the built-in features, because a test for each would take dbt far longer.
-- A feature is finite, a share is at most 1, and only those marked so can be negative.
{% set features = [] %}
{% for node in (graph.nodes.values() if execute else []) if node.fqn[:2] == ['promptcause', 'features'] %}
    {% do features.extend(node.columns.values()) %}
{% endfor %}
{% set shares = features | selectattr('config.meta.unit', 'eq', 'share') %}
{% set signed = features | selectattr('config.meta.can_be_negative') %}

with feature_values as (
    unpivot (
        select prompt_id, columns('^({{ features | join("|", attribute="name") }})$')
        from {{ ref('prompt_features') }}
    ) on columns(* exclude (prompt_id)) into name feature value amount
)

select *
from feature_values
where
    not isfinite(amount)
    or amount > 1 and regexp_full_match(feature, '{{ shares | join("|", attribute="name") }}')
    or amount < 0 and not regexp_full_match(feature, '{{ signed | join("|", attribute="name") }}')
