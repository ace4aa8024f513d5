"""Progress of the writer: bars on stderr for whoever runs it, a status file for everyone else."""

import json
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from rich import progress as bars
from rich.console import Console

_SECONDS_BETWEEN_STATUS_WRITES = 0.5
_SECONDS_BEFORE_A_STEP_SHOWS = 1.0


class Advance(Protocol):
    def __call__(self, count: int = 1, note: str = "") -> None: ...


class Progress:
    def __init__(self, status_file: Path | None = None, *, is_quiet: bool = False) -> None:
        self._status_file = status_file
        self._console = Console(
            stderr=True, quiet=is_quiet, markup=False, highlight=False, emoji=False
        )

    def __enter__(self) -> "Progress":
        """Lend the status file its folder, for the stages that come before there is a draft."""
        if self._status_file is not None:
            with suppress(OSError):
                self._status_file.parent.mkdir(exist_ok=True)
        return self

    def __exit__(self, *_: object) -> None:
        if (path := self._status_file) is not None:
            with suppress(OSError):
                if {each.stem for each in path.parent.iterdir()} <= {path.stem}:
                    shutil.rmtree(path.parent)

    def say(self, message: str) -> None:
        self._console.print(message, soft_wrap=True)

    @contextmanager
    def stage(self, name: str, total: int) -> Iterator[Advance]:
        """Show one bar, and yield the function that moves it. A stage with no work is silent."""
        display, advance = self._bar(name, total)
        with display:
            yield advance

    @contextmanager
    def step(self, name: str, total: int = 1) -> Iterator[Advance]:
        """Like `stage`, for work that is usually brief: its bar shows only if it lasts."""
        display, advance = self._bar(name, total)
        timer = threading.Timer(_SECONDS_BEFORE_A_STEP_SHOWS, display.start)
        timer.start()
        try:
            yield advance
            display.update(display.task_ids[0], completed=total)
        finally:
            timer.cancel()
            timer.join()
            if display.live.is_started:
                display.stop()

    def _bar(self, name: str, total: int) -> tuple[bars.Progress, Advance]:
        display = bars.Progress(
            bars.TextColumn("{task.description:<22}", markup=False),
            bars.BarColumn(bar_width=20),
            bars.MofNCompleteColumn(),
            bars.TextColumn("{task.fields[note]}", markup=False),
            bars.TimeRemainingColumn(elapsed_when_finished=True),
            console=self._console,
            refresh_per_second=2,
            redirect_stdout=False,
            disable=total == 0 or self._console.quiet,
        )
        task = display.add_task(name, total=total, note="")
        started = written = time.monotonic()
        done = 0

        def advance(count: int = 1, note: str = "") -> None:
            nonlocal done, written
            done += count
            display.advance(task, count)
            now = time.monotonic()
            if done == total or now - written > _SECONDS_BETWEEN_STATUS_WRITES:
                written = now
                rate = f"{done / (now - started):.1f}/s" if total > 1 else ""
                display.update(task, note=f"{rate} {note}")
                self._write_status(name, done, total)

        self._write_status(name, 0, total)
        return display, advance

    def _write_status(self, stage: str, done: int, total: int) -> None:
        if self._status_file is not None and total:
            partial = self._status_file.with_suffix(".partial")
            with suppress(OSError):  # No work is worth stopping for want of a status.
                partial.write_text(json.dumps({"stage": stage, "done": done, "total": total}))
                partial.replace(self._status_file)
