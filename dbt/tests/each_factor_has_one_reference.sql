select factor
from {{ ref('factors') }}
group by factor
having count(*) filter (is_reference) != 1
