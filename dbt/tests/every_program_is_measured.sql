-- A tool that gave up on a program leaves a row with a null. No row at all is a fault of ours.
select program_id
from {{ ref('stg_measurements') }}
where not is_measured and not may_be_ungraded
