"""What a running program has used of time, threads and disk, seen from outside it."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path

from .protocol import MAX_DISK_BYTES, MAX_FILES, MEGABYTE

_BLOCK = 4096


class Stopwatch:
    """Elapsed time, less the time spent waiting for a core, so that load changes no verdict."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._started = time.monotonic()
        self._at_start = _scheduler_times(pid)
        self._since_start: dict[str, tuple[float, float]] = {}

    def seconds(self) -> float:
        elapsed = time.monotonic() - self._started
        for thread, (running, waiting) in _scheduler_times(self._pid).items():
            ran_before, waited_before = self._at_start.get(thread, (0.0, 0.0))
            self._since_start[thread] = (running - ran_before, waiting - waited_before)
        times = self._since_start.values()
        waited = max((waiting for _, waiting in times), default=0.0)
        # Busy threads keep each other waiting, so their time on a core counts in any case.
        return max(elapsed - waited, sum(running for running, _ in times))


def count_threads(pid: int) -> int:
    return len(_listing(f"/proc/{pid}/task"))


def excess_of_disk(pid: int, folder: Path) -> str:
    """Name the limit on disk that a running program has passed, or return ''."""
    # A deleted file takes room for as long as it is open or mapped.
    deleted_bytes = 0
    for descriptor in _listing(f"/proc/{pid}/fd"):
        with suppress(OSError):
            status = descriptor.stat()
            if status.st_nlink == 0 and folder in descriptor.readlink().parents:
                deleted_bytes += status.st_size
    with suppress(OSError):
        for mapping in Path(f"/proc/{pid}/maps").read_bytes().splitlines():
            if mapping.endswith(b"(deleted)") and bytes(folder) in mapping:
                return "a deleted file was kept in memory"
    return excess_of_folder(folder, deleted_bytes)


def excess_of_folder(folder: Path, used_bytes: int = 0) -> str:
    """Name the limit that the folder's contents pass, or return ''."""
    files = 0
    pending = [str(folder)]
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    files += 1
                    if files > MAX_FILES:
                        return f"more than {MAX_FILES} files"
                    with suppress(FileNotFoundError):
                        used_bytes += max(entry.stat().st_size, _BLOCK)
                    if entry.is_dir():
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return "a folder whose size cannot be measured"
    return f"more than {MAX_DISK_BYTES // MEGABYTE} MB of files" * (used_bytes > MAX_DISK_BYTES)


def _scheduler_times(pid: int) -> dict[str, tuple[float, float]]:
    """Return each thread's seconds on a core and waiting for one. Only Linux tells."""
    times = {}
    for thread in _listing(f"/proc/{pid}/task"):
        with suppress(OSError, ValueError):
            running, waiting, _ = (thread / "schedstat").read_text().split()
            times[thread.name] = (int(running) / 1e9, int(waiting) / 1e9)
    return times


def _listing(folder: str) -> list[Path]:
    try:
        return list(Path(folder).iterdir())
    except OSError:
        return []
