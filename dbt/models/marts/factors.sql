select factor, level, wording, is_reference, kind != 'imported' as randomised, kind
from {{ source('raw', 'factors') }}
