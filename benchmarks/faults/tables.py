"""A warehouse's marts and results, and whether two sets of them are the same."""

import math

from warehouse.reading import read
from warehouse.schema import tables_in


def published_tables(warehouse):
    """Return every mart and result, without the record of runs."""
    if not warehouse.exists():
        return {}
    with read(warehouse) as db:
        return {
            table: db.sql(f"from {table} order by all").fetchall()
            for table in tables_in(db, "marts", "results")
            if table != "marts.runs"
        }


def differing_tables(found, expected):
    return sorted(t for t in {*found, *expected} if not _same(found.get(t), expected.get(t)))


def _same(one, other):
    """A sum's last digits depend on the order of its terms, so those may differ."""
    if isinstance(one, float) and isinstance(other, float):
        return repr(one) == repr(other) or math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-12)
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, dict) and isinstance(other, dict):
        return _same(sorted(one.items()), sorted(other.items()))
    return one == other
