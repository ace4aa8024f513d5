"""A user's own SQL, read-only."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from warehouse.errors import UserError
from warehouse.reading import read
from warehouse.schema import DRAFT_FOLDER


@contextmanager
def user_query(path: Path, sql: str) -> Iterator[duckdb.DuckDBPyConnection]:
    """Yield the query's open result. A fault in it, also while rows are fetched, is the user's."""
    with read(path) as db:
        try:
            if not db.extract_statements(sql):
                raise UserError("the query is empty.", where="QUERY", fix="give a SELECT.")
            yield db.execute(sql)
        except duckdb.InterruptException:
            raise KeyboardInterrupt from None
        except duckdb.Error as error:
            fix = (
                "correct it. It can only read this warehouse, whose tables `show all tables` lists."
            )
            if isinstance(error, duckdb.CatalogException) and (path.parent / DRAFT_FOLDER).exists():
                fix += " A run is unfinished, and its tables appear when it ends."
            raise UserError(f"the query failed: {error}", where=path, fix=fix) from error
