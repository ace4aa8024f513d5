-- Grain: one row per metric or feature. A study's own are added by attach_own_columns.
with built_in (name, kind, label, description, good_direction, unit) as (
    values
    {% for column in built_in_columns() %}
    {{ dictionary_row(column) }}{{ ',' if not loop.last }}
    {% endfor %}
)

from built_in
union all
(
    -- The metric that the study file lists first is the one that advice and pages open on.
    select name, kind, name, 'A column of an imported file.', good_direction, unit
    from {{ source('raw', 'imported_columns') }} as imported
    anti join built_in using (name)
    order by imported.rowid
)
