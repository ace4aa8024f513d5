"""How much of the machine DuckDB gets. Left alone, it takes 80% of memory before it spills."""

import os
from pathlib import Path

from warehouse.cores import usable_cores

MOST_OF_MEMORY = "80%"
_MEMORY_VARIABLE = "PROMPTCAUSE_MEMORY_LIMIT"
_MOST_THREADS = 8
_MEGABYTES, _MEGABYTES_A_THREAD = 1024, 192
# Indexes cannot be spilled, so the limit grows with the file. It does so in steps, because dbt
# parses a study's own models again whenever it changes.
_MEGABYTES_A_STORED_GIGABYTE = 256


def bounded_settings(warehouse: Path, memory_limit: str | None = None) -> dict[str, str]:
    """Return DuckDB's settings. The user's own limit goes before any of ours."""
    threads = min(usable_cores(), _MOST_THREADS)
    stored = warehouse.stat().st_size >> 30 if warehouse.exists() else 0
    megabytes = _MEGABYTES + _MEGABYTES_A_THREAD * threads + _MEGABYTES_A_STORED_GIGABYTE * stored
    limit = os.environ.get(_MEMORY_VARIABLE) or memory_limit or f"{megabytes}MB"
    return {"threads": str(threads), "memory_limit": limit}
