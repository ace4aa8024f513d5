select factor, level, wording, is_reference, kind != 'imported' as randomised, kind, system
from {{ source('raw', 'factors') }}
