"""The server's life: warm up, answer one job after another, and leave when the grader does."""

from __future__ import annotations

import errno
import gc
import importlib
import os
import random
import sys
from contextlib import suppress
from pathlib import Path

from .confinement import Confinement
from .protocol import Job, receive, send
from .supervisor import Supervisor, empty_folder

# Programs import these so often that loading them once beats the slower fork.
_COMMON_MODULES = ("bisect", "collections", "copy", "heapq", "itertools", "math", "re", "string")


def serve(requests: int, replies: int) -> None:
    """Talk over two pipes. The standard streams are /dev/null, and stay unused for programs."""
    with (
        suppress(EOFError, BrokenPipeError),
        # Low numbers, which the child closes, whatever they were in the grader's process.
        os.fdopen(_renumbered(requests), "rb") as incoming,
        os.fdopen(_renumbered(replies), "wb") as outgoing,
    ):
        scratch, preload, memory_mb, isolate = receive(incoming)
        # Not through tempfile: each module that the server holds makes every fork slower.
        folder = Path(scratch, f"promptcause-{os.urandom(8).hex()}").resolve()
        try:
            folder.mkdir(mode=0o700)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            send(outgoing, ("full", scratch))
            return
        try:
            _become_blank_interpreter(folder)
            try:
                for module in (*_COMMON_MODULES, *preload):
                    importlib.import_module(module)
            except Exception as error:  # A package can raise anything.
                send(outgoing, ("import", f"{module} ({error})"))
                return
            try:
                confinement = Confinement(folder, memory_mb, isolate=isolate)
            except OSError as error:
                send(outgoing, ("os", str(error)))
                return
            supervisor = Supervisor(folder, confinement, incoming.fileno())
            gc.collect()
            gc.freeze()  # A child's collector would otherwise touch, and so copy, every page.
            send(outgoing, ("ready", ""))
            while True:
                send(outgoing, supervisor.run(Job(*receive(incoming))))
        finally:
            empty_folder(folder)
            folder.rmdir()


def _renumbered(descriptor: int) -> int:
    copy = os.dup(descriptor)
    os.close(descriptor)
    return copy


def _become_blank_interpreter(folder: Path) -> None:
    os.chdir(folder)
    os.environ.update(HOME=str(folder), TMPDIR=str(folder))
    sys.argv[:] = ["program.py"]
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    # Tests that draw random inputs then draw the same ones for every program.
    random.seed(0)
