select problem_id, difficulty, n_tests, status, statement, reference
from {{ source('raw', 'problems') }}
