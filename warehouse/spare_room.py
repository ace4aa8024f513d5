"""Room set aside beside the draft, for the replies that arrive after the disk has filled.

The file is written in full beforehand and later overwritten in place, which needs no new space.
It holds compressed JSON records, one after another. Each has a checksum, which neither the filler
nor a record cut short will pass.
"""

import json
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb

from warehouse.schema import identifier

FILE_NAME = "spare-room"
MEGABYTES = 16


class SpareRoom:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._used = 0
        # Random, because a file system that compresses would set nothing aside for zeros.
        filler = bytes(8) + os.urandom((1 << 20) - 8)
        with (folder / FILE_NAME).open("wb") as file:
            file.writelines([filler] * MEGABYTES)

    @classmethod
    def beside(cls, db: duckdb.DuckDBPyConnection) -> "SpareRoom | None":
        """A database in memory fills no disk, and gets none."""
        query = "select path from duckdb_databases() where database_name = current_database()"
        ((path,),) = db.sql(query).fetchall()
        return cls(Path(path).parent) if path else None

    def keep(self, replies: Sequence[dict[str, Any]], released: Sequence[str]) -> None:
        """Keep rows of `raw.replies`, and the ids of the reservations that have ended."""
        record = zlib.compress(json.dumps([replies, released], default=str).encode())
        with suppress(OSError), (self.folder / FILE_NAME).open("r+b", buffering=0) as file:
            file.seek(self._used)
            self._used += file.write(record)
            os.fsync(file.fileno())


def restore_replies(folder: Path, db: duckdb.DuckDBPyConnection) -> None:
    """Commit what an earlier writer had to keep here. Doing so twice does no harm."""
    if not (path := folder / FILE_NAME).exists():
        return
    for replies, released in _records(path.read_bytes()):
        for row in replies:
            columns = ", ".join(map(identifier, row))
            places = ", ".join("?" * len(row))
            query = f"insert or ignore into raw.replies ({columns}) values ({places})"
            db.execute(query, list(row.values()))
        db.execute("delete from raw.reservations where reservation_id in ?", [["", *released]])
    path.unlink()


def _records(content: bytes) -> Iterator[Any]:
    with suppress(zlib.error):
        while True:
            text = (stream := zlib.decompressobj()).decompress(content)
            if not stream.eof:
                return
            yield json.loads(text)
            content = stream.unused_data
