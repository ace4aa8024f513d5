"""What a running program has used of time, threads and disk, seen from outside it."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path

from .protocol import MAX_DISK_BYTES, MAX_FILES, MEGABYTE

_BLOCK = 4096


class Stopwatch:
    """Time on a core plus time asleep, without time waiting for a core: load changes no verdict."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._has_times = any(running for running, _ in _scheduler_times(os.getpid()).values())
        self._at_start = _scheduler_times(pid)
        self._started = time.monotonic()
        self._since_start: dict[str, tuple[float, float]] = {}
        self.asleep = 0.0

    def seconds(self) -> float:
        elapsed = time.monotonic() - self._started
        # Where the kernel keeps no times, all time counts, or a busy program would never run out.
        is_asleep = not self._has_times or _is_asleep(self._pid)
        for thread, (running, waiting) in _scheduler_times(self._pid).items():
            ran_before, waited_before = self._at_start.get(thread, (0.0, 0.0))
            self._since_start[thread] = (running - ran_before, waiting - waited_before)
        # The kernel books a wait only when it ends, so until then it would pass for sleep.
        if is_asleep:
            self.asleep = max(self.asleep, elapsed - sum(map(sum, self._since_start.values())))
        return self.asleep + sum(running for running, _ in self._since_start.values())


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


def lacks_room(folder: Path, needed_bytes: int, needed_files: int = 1) -> bool:
    """A file system that states no total sets no limit."""
    disk = os.statvfs(folder)
    return bool(disk.f_blocks and disk.f_bavail * disk.f_frsize < needed_bytes) or bool(
        disk.f_files and disk.f_favail < needed_files
    )


def _is_asleep(pid: int) -> bool:
    """Say whether no thread wants a core or the disk."""
    states = set()
    for thread in _listing(f"/proc/{pid}/task"):
        with suppress(OSError):
            states.add((thread / "stat").read_bytes().rpartition(b") ")[2][:1])
    return states != {b"Z"} and not states & {b"R", b"D"}


def _scheduler_times(pid: int) -> dict[str, tuple[float, float]]:
    """Return each thread's seconds on a core and waiting for one, if the kernel tells."""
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
