select problem_id, test_index, input, expected
from {{ source('raw', 'tests') }}
