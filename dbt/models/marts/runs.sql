with charges as (
    select run_id, charged_usd as usd, true as is_reply from {{ source('raw', 'replies') }}
    union all
    select run_id, usd, false from {{ source('raw', 'reservations') }}
)

select
    runs.run_id,
    runs.started_at,
    runs.study_text,
    runs.versions,
    count(*) filter (is_reply) as n_replies,
    coalesce(sum(usd) filter (is_reply), 0) as spend_usd,
    coalesce(sum(usd) filter (not is_reply), 0) as unanswered_usd
from {{ source('raw', 'runs') }} as runs
left join charges using (run_id)
group by all
order by runs.started_at
