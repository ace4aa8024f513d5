"""How much of the machine DuckDB gets. Left alone, it takes 80% of memory before it spills."""

import os
import re
from pathlib import Path

from warehouse.cores import usable_cores
from warehouse.errors import UserError

MOST_OF_MEMORY = "80%"
_MEMORY_VARIABLE = "PROMPTCAUSE_MEMORY_LIMIT"
_AMOUNT = re.compile(r"(?ai)\d+(\.\d+)? ?[kmgt](i?b)?|[1-9]\d?%")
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
    limit = _users_limit() or memory_limit or f"{megabytes}MB"
    return {"threads": str(threads), "memory_limit": limit}


def _users_limit() -> str:
    limit = os.environ.get(_MEMORY_VARIABLE, "")
    if limit and not _AMOUNT.fullmatch(limit):
        raise UserError(
            f"{limit!r} is not an amount of memory.",
            where=f"the environment variable {_MEMORY_VARIABLE}",
            fix="give one such as 8GB or 50%, or unset it.",
        )
    return limit
