"""Read connections. They see the last published warehouse, and promptcause never blocks them."""

import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import duckdb

from warehouse.engine import bounded_settings
from warehouse.errors import StoppedError, UserError
from warehouse.schema import FILE_NAME, literal, refuse_newer_format

# How long to wait for a program that has the file open for writing, such as plain `dbt build`.
PATIENCE_SECONDS = 2.0


def find_warehouse(target: Path) -> Path:
    """Return the warehouse that a study folder, its study file or a bare file stands for."""
    folder = target.parent if target.suffix == ".toml" else target
    path = folder if folder.is_file() or folder.suffix == ".duckdb" else folder / FILE_NAME
    if not path.is_file():
        raise UserError(
            "there is no warehouse here.",
            where=path,
            fix="name a study folder or a .duckdb file; `promptcause run` creates the warehouse.",
        )
    return path


@contextmanager
def read(
    path: Path, settings: Mapping[str, str] | None = None
) -> Iterator[duckdb.DuckDBPyConnection]:
    """Connect for a moment. The connection can write nothing and can read no other file.

    `settings` take the place of our limits on memory and threads.
    """
    # By default every reader would spill into one folder, `.tmp` in the current directory.
    spill = {"temp_directory": f"{path.absolute()}.{secrets.token_hex(4)}.tmp"}
    # A process caches databases by path, so connecting directly could show a replaced file.
    with duckdb.connect(config={**spill, **(settings or bounded_settings(path))}) as db:
        _attach(db, path)
        db.execute("use warehouse; set enable_external_access = false")
        db.execute("set lock_configuration = true")
        refuse_newer_format(db, path)
        yield db


def _attach(db: duckdb.DuckDBPyConnection, path: Path) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            db.execute(f"attach {literal(path.absolute())} as warehouse (type duckdb, read_only)")
            return
        except duckdb.Error as error:
            if "lock" not in str(error).replace(str(path.absolute()), "").lower().split():
                raise UserError(
                    f"this file cannot be opened as a warehouse: {error}",
                    where=path,
                    fix="restore it from a copy, or move it away to start the study afresh.",
                ) from error
            if time.monotonic() > deadline:
                raise held_by_another_program(path) from error
            time.sleep(0.05)


def held_by_another_program(path: Path) -> StoppedError:
    return StoppedError(
        "another program has the warehouse open for writing.",
        where=path,
        fix="close that program, or let it finish, and try again; nothing is lost.",
    )
