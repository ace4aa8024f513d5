-- Grain: one row per sample that the study asks for, with whatever is known of it.
select
    samples.* exclude (extraction_id, imported_finish_reason),
    prompts.problem_id,
    problems.status as problem_status,
    replies.request,
    replies.served_model,
    coalesce(replies.finish_reason, samples.imported_finish_reason) as finish_reason,
    replies.output_tokens,
    extractions.code,
    extractions.code_id,
    gradings.* exclude (code_id)
from {{ source('raw', 'samples') }} as samples
left join {{ source('raw', 'prompts') }} as prompts using (prompt_id)
left join {{ source('raw', 'problems') }} as problems using (problem_id)
left join {{ source('raw', 'replies') }} as replies using (reply_id)
left join {{ source('raw', 'extractions') }} as extractions using (extraction_id)
left join {{ ref('stg_gradings') }} as gradings
    on gradings.grading_context = problems.grading_context
    and gradings.code_id = extractions.code_id
    and problems.status in ('ok', 'no_reference')
