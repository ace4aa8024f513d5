"""The writer's private copy of the warehouse, and how it replaces the published file.

Only a draft's raw rows are ever precious. Whenever the rest is in doubt (its writer was killed,
a data test failed, or a user changed the published file meanwhile), the published file is copied
afresh and the raw rows are carried over.
"""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import duckdb

from warehouse.engine import bounded_settings
from warehouse.errors import DiskFullError, ExplainedError, StoppedError, explaining_a_full_disk
from warehouse.keys import is_current, mark_current
from warehouse.locks import hold_still
from warehouse.reading import read
from warehouse.schema import (
    DRAFT_FOLDER,
    FILE_NAME,
    literal,
    migrate,
    raw_tables,
    refuse_newer_format,
)
from warehouse.spare_room import restore_replies

STATUS_FILE = Path(DRAFT_FOLDER, "status.json")
_PUBLISH_ATTEMPTS = 3
_SEAL = "sealed"


class WorkingCopy:
    """A study's warehouse in a folder of its own, which we and dbt open in turn."""

    def __init__(self, study_folder: Path, folder: Path) -> None:
        self.study_folder = study_folder
        self.folder = folder
        # dbt names the catalog after the file, so a copy has the published file's name.
        self._path = folder / FILE_NAME
        self._db: duckdb.DuckDBPyConnection | None = None

    @property
    def db(self) -> duckdb.DuckDBPyConnection:
        if self._db is None:
            self._db = _connect(self._path)
        return self._db

    def close(self) -> None:
        """Let go of the file, with every commit in it. `db` connects again when next used."""
        self.db.execute("checkpoint")  # This also takes in the log of a writer that was killed.
        self.db.close()
        self._db = None

    @contextmanager
    def throwaway_copy(self) -> Iterator["WorkingCopy"]:
        """Yield a copy to build on, of which nothing can reach the study."""
        self.close()
        copy = WorkingCopy(self.study_folder, self.folder / "throwaway")
        shutil.rmtree(copy.folder, ignore_errors=True)  # A killed writer's.
        copy.folder.mkdir()
        shutil.copy(self._path, copy._path)
        try:
            yield copy
        finally:
            if copy._db is not None:
                copy._db.close()
            shutil.rmtree(copy.folder)


class Draft(WorkingCopy):
    """Resumes a killed writer's draft if there is one. Hold `writer_lock` while using it."""

    def __init__(self, study_folder: Path) -> None:
        super().__init__(study_folder, study_folder / DRAFT_FOLDER)
        self._published = study_folder / FILE_NAME
        self._seal: int | None = None
        if self._published.exists():
            with read(self._published):  # Refuses a damaged or newer file before any work.
                pass
        with explaining_a_full_disk(study_folder):
            self.folder.mkdir(exist_ok=True)
            self._copy_published()
            restore_replies(self.folder, self.db)

    def publish(self, derive: Callable[[], None]) -> None:
        """Call `derive`, which builds on the raw rows, then replace the published file.

        If a user has written to that file meanwhile, derive again on top of their work.
        """
        restore_replies(self.folder, self.db)  # The folder goes, so it must hold none.
        for _ in range(_PUBLISH_ATTEMPTS):
            derive()
            if self._replace_published():
                shutil.rmtree(self.folder)
                return
            self._copy_published()
        raise StoppedError(
            "another program keeps changing the warehouse.",
            where=self._published,
            fix="let it finish and run again; all work so far is kept.",
        )

    def seal(self) -> None:
        """Be published with a time of change that the file itself records. See `is_sealed`."""
        self._seal = time.time_ns()
        mark_current(self.db, _SEAL, str(self._seal))

    def __enter__(self) -> "Draft":
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        """After a failure that we understand, publish the raw rows beside the previous marts."""
        has_room = not isinstance(error, DiskFullError)  # Publishing takes another copy.
        with explaining_a_full_disk(self.study_folder):
            if isinstance(error, ExplainedError) and has_room and self._path.exists():
                self._copy_published()
                self.publish(lambda: None)
                return
            if self._db is not None:
                with suppress(duckdb.Error):  # Every commit is in the log already.
                    self._db.close()
            if error is not None:
                raise error

    def _copy_published(self) -> None:
        self._seal = None
        fresh = self.folder / "fresh.duckdb"
        _remove(fresh)  # A killed writer's.
        try:
            self._copy_published_through(fresh)
        finally:
            _remove(fresh)  # Half a copy would keep a full disk full.

    def _copy_published_through(self, fresh: Path) -> None:
        if not self._published.exists():
            # Readers get an empty warehouse during the first run, instead of an error.
            with _connect(fresh) as db:
                db.execute("checkpoint")  # Closing would do it too, but pass over a failure.
            _rename_durably(fresh, self._published)
        with hold_still(self._published) as source, fresh.open("wb") as copy:
            shutil.copymode(self._published, fresh)
            shutil.copyfileobj(source, copy, 1 << 22)
            self._copied_version = _version_of(source)
        if self._path.exists():
            self.close()
            _carry_raw_rows(self._path, fresh)
        _rename_durably(fresh, self._path)

    def _replace_published(self) -> bool:
        self.close()
        if not self._published.exists():
            return False
        # The lock lasts through the rename: a writer let in now would commit to a dead file.
        with hold_still(self._published) as old:
            if _version_of(old) != self._copied_version:
                return False
            if self._seal:
                os.utime(self._path, ns=(self._seal, self._seal))
            _rename_durably(self._path, self._published)
        return True


def is_sealed(db: duckdb.DuckDBPyConnection, path: Path) -> bool:
    """Say, without reading its tables, that nothing has written to a file since it was sealed.

    Any write moves the time of change, or is still in the log. A mere copy may break the seal too.
    """
    has_log = any(Path(f"{each}.wal").exists() for each in (path, path.resolve()))
    return not has_log and is_current(db, _SEAL, str(path.stat().st_mtime_ns))


def _connect(path: Path) -> duckdb.DuckDBPyConnection:
    db = duckdb.connect(path)
    refuse_newer_format(db, path)
    db.execute("set enable_progress_bar = false")
    for name, value in bounded_settings(path).items():
        db.execute(f"set {name} = {literal(value)}")
    migrate(db)
    return db


def _carry_raw_rows(source: Path, target: Path) -> None:
    with _connect(target) as db:
        db.execute(f"attach {literal(source.absolute())} as previous (read_only)")
        for table, key in raw_tables().items():
            if key:
                # `insert or ignore` would gather the whole rows in memory, and not only the keys.
                new = f"previous.{table} as drafted anti join {table} using ({', '.join(key)})"
                db.execute(f"insert into {table} by name select drafted.* from {new}")
            else:
                db.execute(f"delete from {table}; insert into {table} from previous.{table}")
        db.execute("checkpoint")


def _remove(database: Path) -> None:
    for path in (database, *database.parent.glob(f"{database.name}.wal*")):
        path.unlink(missing_ok=True)


def _version_of(file: BinaryIO) -> tuple[int, int, int]:
    status = os.fstat(file.fileno())
    return status.st_ino, status.st_size, status.st_mtime_ns


def _rename_durably(source: Path, target: Path) -> None:
    _flush(source)
    source.replace(target)
    _flush(target.parent)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
