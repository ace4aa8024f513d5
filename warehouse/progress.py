"""Progress of the writer: bars on stderr for whoever runs it, a status file for everyone else."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from rich import progress as bars
from rich.console import Console

_SECONDS_BETWEEN_STATUS_WRITES = 0.5


class Advance(Protocol):
    def __call__(self, count: int = 1, note: str = "") -> None: ...


class Progress:
    def __init__(self, status_file: Path | None = None) -> None:
        self._status_file = status_file
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)

    def say(self, message: str) -> None:
        self._console.print(message, soft_wrap=True)

    @contextmanager
    def stage(self, name: str, total: int) -> Iterator[Advance]:
        """Show one bar, and yield the function that moves it. A stage with no work is silent."""
        display = bars.Progress(
            bars.TextColumn("{task.description:<22}", markup=False),
            bars.BarColumn(bar_width=20),
            bars.MofNCompleteColumn(),
            bars.TextColumn("{task.fields[note]}", markup=False),
            bars.TimeRemainingColumn(elapsed_when_finished=True),
            console=self._console,
            refresh_per_second=2,
            redirect_stdout=False,
            disable=total == 0,
        )
        task = display.add_task(name, total=total, note="")
        started = written = time.monotonic()
        done = 0

        def advance(count: int = 1, note: str = "") -> None:
            nonlocal done, written
            done += count
            now = time.monotonic()
            if done == total or now - written > _SECONDS_BETWEEN_STATUS_WRITES:
                written = now
                rate = f"{done / (now - started):.1f}/s" if total > 1 else ""
                display.update(task, completed=done, note=f"{rate} {note}")
                self._write_status(name, done, total)

        self._write_status(name, 0, total)
        with display:
            yield advance
            display.update(task, completed=done)

    def _write_status(self, stage: str, done: int, total: int) -> None:
        if self._status_file is not None and total:
            partial = self._status_file.with_suffix(".partial")
            partial.write_text(json.dumps({"stage": stage, "done": done, "total": total}))
            partial.replace(self._status_file)
