"""A user's own SQL, read-only."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import duckdb

from warehouse.errors import UserError
from warehouse.reading import read
from warehouse.schema import tables_in

_NO_EXTENSIONS = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}


@contextmanager
def user_query(
    path: Path, sql: str, settings: Mapping[str, str] | None = None
) -> Iterator[duckdb.DuckDBPyConnection]:
    """Yield the query's open result. A fault in it, also while rows are fetched, is the user's."""
    with read(path, {**_NO_EXTENSIONS, **(settings or {})}) as db:
        _search_the_marts(db)
        try:
            statements = db.extract_statements(sql)
            # Though read-only, the file could be detached and attached again, or copied over.
            if not statements or not all(map(_cannot_write_a_file, statements)):
                raise UserError(
                    "this is not a read-only query.", where="QUERY", fix="give a SELECT."
                )
            yield db.execute(sql)
        except duckdb.Error as error:
            fix = "correct it. It can only read this warehouse, whose tables `show tables` lists."
            if isinstance(error, duckdb.CatalogException) and not tables_in(db, "results"):
                fix += " No run has finished yet, so `marts` and `results` may be empty."
            raise UserError(f"the query failed: {error}", where=path, fix=fix) from error


def _search_the_marts(db: duckdb.DuckDBPyConnection) -> None:
    """Let `show tables` list the marts and results, and a query name them without a schema."""
    schemas = [schema for schema in ("marts", "results") if tables_in(db, schema)]
    path = ",".join(f"warehouse.{schema}" for schema in ["main", *schemas])
    db.execute(f"set search_path = '{path}'")


def _cannot_write_a_file(statement: duckdb.Statement) -> bool:
    if statement.type.name == "EXPLAIN":  # With ANALYZE, it runs whatever it explains.
        return "analy" not in statement.query.lower()
    return statement.type.name in ("SELECT", "PRAGMA", "CALL") or _is_a_pivot(statement)


def _is_a_pivot(statement: duckdb.Statement) -> bool:
    """A PIVOT is several statements, and one inside COPY would be too."""
    return statement.type.name == "MULTI" and not re.search(r"(?i)\bcopy\b", statement.query)
