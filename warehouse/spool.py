"""A list too long for memory: it is appended to, and read in order as often as needed."""

import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

import pyarrow

Item = TypeVar("Item")
_ITEMS_IN_A_CHUNK = 500
_BYTES_KEPT_IN_MEMORY = 16 << 20  # Compressed, so most studies never touch the disk.


class Spool(Generic[Item]):
    def __init__(self, items: Iterable[Item] = ()) -> None:
        # The file has no name, so nothing is left of it after a kill.
        self._file = tempfile.SpooledTemporaryFile(_BYTES_KEPT_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._sizes: list[tuple[int, int]] = []
        self._newest: list[Item] = []
        for item in items:
            self.append(item)

    def append(self, item: Item) -> None:
        self._newest.append(item)
        if len(self._newest) == _ITEMS_IN_A_CHUNK:
            plain = pickle.dumps(self._newest, pickle.HIGHEST_PROTOCOL)
            self._file.seek(0, 2)
            self._sizes.append((self._file.write(pyarrow.compress(plain, "zstd")), len(plain)))
            self._newest = []

    def __len__(self) -> int:
        return len(self._sizes) * _ITEMS_IN_A_CHUNK + len(self._newest)

    def __iter__(self) -> Iterator[Item]:
        start = 0
        for stored, plain in self._sizes:
            self._file.seek(start)
            yield from pickle.loads(pyarrow.decompress(self._file.read(stored), plain, "zstd"))
            start += stored
        yield from self._newest
