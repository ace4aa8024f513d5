"""The two locks of a study: ours against a second writer, and DuckDB's against outsiders."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import duckdb

from warehouse.errors import StoppedError, explaining_a_full_disk
from warehouse.reading import PATIENCE_SECONDS, held_by_another_program


@contextmanager
def writer_lock(folder: Path) -> Iterator[None]:
    """Be the study's only writer. The lock is on the folder itself, and ends with the process."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise StoppedError(
                "another promptcause command is already running on this study and writing to it.",
                where=folder,
                fix="wait for it to finish, then try again. `promptcause sql` works meanwhile.",
            ) from None
        yield
    finally:
        os.close(descriptor)


def hold_still(path: Path) -> BinaryIO:
    """Open a warehouse with all its commits in the one file, and keep writers out until closed.

    This is the lock that DuckDB's readers take. Closing any other descriptor of the file in this
    process would drop it, so read the file only through the one returned.
    """
    log = path.with_name(f"{path.name}.wal")
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        if log.exists():
            # A killed writer's commits are in its log, which would corrupt a renamed file.
            with (
                suppress(duckdb.IOException),
                explaining_a_full_disk(path),
                duckdb.connect(path) as db,
            ):
                db.execute("checkpoint")
        file = path.open("rb")
        with suppress(BlockingIOError, PermissionError):
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            if not log.exists():
                return file
        file.close()
        time.sleep(0.05)
    raise held_by_another_program(path)
