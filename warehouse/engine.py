"""How much of the machine DuckDB gets. Left alone, it takes 80% of memory before it spills."""

import os
from pathlib import Path

from warehouse.cores import usable_cores

_MEMORY_VARIABLE = "PROMPTCAUSE_MEMORY_LIMIT"
_MOST_THREADS = 8
_MEGABYTES, _MEGABYTES_A_THREAD = 384, 128
# Indexes cannot be spilled, so the limit grows with the file.
_SHARE_OF_FILE = 0.25


def bounded_settings(warehouse: Path) -> dict[str, str]:
    threads = min(usable_cores(), _MOST_THREADS)
    stored = warehouse.stat().st_size / 1e6 if warehouse.exists() else 0
    megabytes = round(_MEGABYTES + _MEGABYTES_A_THREAD * threads + _SHARE_OF_FILE * stored)
    limit = os.environ.get(_MEMORY_VARIABLE) or f"{megabytes}MB"
    return {"threads": str(threads), "memory_limit": limit}
