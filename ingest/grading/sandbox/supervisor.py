"""Forking one program, watching it until it ends or passes a limit, and cleaning up after it."""

from __future__ import annotations

import errno
import os
import select
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from .calls import run_calls
from .confinement import Confinement
from .program import REPORT_DESCRIPTOR, compile_tests, run_script, run_steps
from .protocol import (
    MAX_DISK_BYTES,
    MAX_FILES,
    MAX_OUTPUT_BYTES,
    MAX_THREADS,
    MEGABYTE,
    Command,
    Ending,
    Job,
)
from .suite import run_suite
from .usage import Stopwatch, count_threads, excess_of_disk, excess_of_folder, lacks_room

_RUNNERS = {
    **dict.fromkeys(("call", "value"), run_steps),
    **dict.fromkeys(("whole", "digest"), run_calls),
    "case": run_suite,
}
_SECONDS_BETWEEN_LOOKS = 0.02
_TOO_MUCH_OUTPUT = f"more than {MAX_OUTPUT_BYTES // MEGABYTE} MB of output"


class Supervisor:
    def __init__(self, folder: Path, confinement: Confinement, grader_pipe: int) -> None:
        self._folder = folder
        self._confinement = confinement
        self._grader_pipe = grader_pipe
        self._on_a_core = self._asleep = 0.0  # The latest program's seconds.
        self._child_ended, on_signal = os.pipe()
        os.set_blocking(on_signal, False)
        signal.set_wakeup_fd(on_signal)
        signal.signal(signal.SIGCHLD, lambda *_: None)

    def run(self, job: Job) -> Ending:
        """Nothing is reported of a program that may have been denied the disk it is allowed."""
        full = Ending("full", str(self._folder.parent), b"", 0.0)
        try:
            ending = self._run(job)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            empty_folder(self._folder)
            return full
        return full if lacks_room(self._folder, MAX_DISK_BYTES, MAX_FILES) else ending

    def _run(self, job: Job) -> Ending:
        compile_tests(job)
        for name, content in (job.files or {}).items():
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / name).write_bytes(content)
            (self._folder / name).chmod(0o700)
        stdin, stdout, report = files = [_memory_file() for _ in range(3)]
        os.pwrite(stdin, job.stdin or b"", 0)
        output = report if job.stdin is None else stdout
        self._on_a_core = self._asleep = 0.0
        pid = os.fork()
        if pid == 0:
            self._become_program(job, stdin, stdout, report)
        try:
            kind, detail = self._watch(pid, job, output, files)
            product = Command(*job.command).product if job.command else ""
            built = None
            if os.listdir(self._folder):  # noqa: PTH208
                if kind == "done" and (excess := excess_of_folder(self._folder)):
                    kind, detail = "excess", excess
                if kind == "done" and product:
                    built = (self._folder / product).read_bytes()
                self._tidy([*(job.files or ()), product])
            if kind == "failed" and job.stdin is not None:
                detail = os.pread(report, 300, 0).decode(errors="replace") or detail
            size = min(os.fstat(output).st_size, MAX_OUTPUT_BYTES)
            written = built or os.pread(output, size, 0)
            return Ending(kind, detail, written, self._on_a_core + self._asleep, self._asleep)
        finally:
            for descriptor in files:
                os.close(descriptor)

    def _tidy(self, expected_files: list[str]) -> None:
        """Empty the folder, which is far quicker if nothing else is in it."""
        for name in filter(None, expected_files):
            with suppress(OSError):
                (self._folder / name).unlink()
        if any(self._folder.iterdir()):
            empty_folder(self._folder)

    def _become_program(self, job: Job, stdin: int, stdout: int, report: int) -> NoReturn:
        status = 1
        try:
            signal.set_wakeup_fd(-1)
            os.dup2(stdin, 0)
            if job.stdin is not None:
                os.dup2(stdout, 1)
            os.dup2(report, REPORT_DESCRIPTOR)
            if job.command:
                if job.stdin is not None:
                    os.dup2(report, 2)  # Its complaints are the detail of a failure.
                self._confinement.become(Command(*job.command), REPORT_DESCRIPTOR + 1)
            self._confinement.enter(first_private_descriptor=REPORT_DESCRIPTOR + 1)
            status = _RUNNERS[job.steps[0][0]](job) if job.stdin is None else run_script(job)
        finally:
            os._exit(status)

    def _watch(self, pid: int, job: Job, output: int, files: list[int]) -> tuple[str, str]:
        """Wait for the child to end, or end it. Return how it ended, and a detail."""
        stopwatch: Stopwatch | None = None
        seen_bytes = finished_steps = 0
        flooded = False
        while True:
            ready, _, _ = select.select(
                [self._child_ended, self._grader_pipe], [], [], _SECONDS_BETWEEN_LOOKS
            )
            if self._child_ended in ready:
                os.read(self._child_ended, 64)
            # Read first: we too can be kept waiting, while the program finishes its test in time.
            seconds = 0.0
            if stopwatch:
                seconds = stopwatch.seconds()
                self._asleep = max(self._asleep, stopwatch.asleep)
            ended, status, usage = os.wait4(pid, os.WNOHANG)
            size = os.fstat(output).st_size
            written = sum(os.fstat(each).st_size for each in files) - len(job.stdin or b"")
            flooded = flooded or written > MAX_OUTPUT_BYTES
            if ended:
                self._on_a_core = usage.ru_utime + usage.ru_stime
                if flooded:
                    return "failed", _TOO_MUCH_OUTPUT
                code = os.waitstatus_to_exitcode(status)
                kind = "killed" if -code in (signal.SIGKILL, signal.SIGTERM) else "failed"
                return (kind, f"exit status {code}") if code else ("done", "")
            if self._grader_pipe in ready:
                _end(pid)
                raise EOFError("the grader has gone")
            if count_threads(pid) > MAX_THREADS:
                _end(pid)
                return "failed", f"more than {MAX_THREADS} threads"
            if excess := excess_of_disk(pid, self._folder):
                _end(pid)
                return "excess", excess
            if lacks_room(self._folder, MEGABYTE):  # There may be room again by its end.
                _end(pid)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

            if job.stdin is None:
                if size > seen_bytes and finished_steps < len(job.steps) - job.first_step:
                    lines = os.pread(output, size - seen_bytes, seen_bytes).count(b"\n")
                    seen_bytes, finished_steps = size, finished_steps + lines
                    stopwatch = None if lines else stopwatch
            elif size > MAX_OUTPUT_BYTES:
                # Let it run on, so that an endless printer times out on fast machines too.
                os.lseek(output, 0, os.SEEK_SET)
                os.ftruncate(output, 0)
            # A test's clock starts at our first look at it, so quick tests never pay for one.
            if stopwatch is None:
                stopwatch = Stopwatch(pid)
            elif seconds > job.seconds:
                _end(pid)
                return "timeout", f"still running after {job.seconds:g} s"


def empty_folder(folder: Path) -> None:
    """Remove what a program left, however deep it is and whatever its permissions are."""
    script = 'find "$0" -mindepth 1 -maxdepth 1 -exec chmod -R u+rwx {} + -exec rm -rf {} +'
    environment = {"PATH": f"{os.defpath}:/usr/bin"}
    os.waitpid(os.posix_spawn("/bin/sh", ["sh", "-c", script, str(folder)], environment), 0)
    if any(folder.iterdir()):
        raise OSError(f"could not empty {folder}")


def _end(pid: int) -> None:
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)


def _memory_file() -> int:
    """Return a real, seekable file that has no name."""
    if sys.platform == "linux":
        return os.memfd_create("stream")
    import tempfile

    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())
