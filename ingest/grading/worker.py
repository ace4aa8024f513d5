"""The grader's handle on one sandbox server."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from ingest.grading.sandbox.protocol import Ending, Job, receive, send
from ingest.study.settings import Grading
from warehouse.errors import DiskFullError, StoppedError, UserError

# Loaded under its own name, so that nothing of promptcause is on the programs' path. The fork
# hooks of `threading` and `random` are left out: the server has one thread, and a fixed seed.
_START_SERVER = """
import os, sys
sys.path[0] = sys.argv[1]
register_at_fork, os.register_at_fork = os.register_at_fork, lambda **hooks: None
from sandbox.server import serve
os.register_at_fork = register_at_fork
del sys.path[0]
serve(int(sys.argv[2]), int(sys.argv[3]))
"""
# All that a program finds in its environment, with HOME and TMPDIR, which name its folder.
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "LD_BIND_NOW": "1",  # Symbols are then looked up once, and not again in every fork.
    "MALLOC_ARENA_MAX": "1",  # Each further arena would take 64 MB of the memory limit.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
_ATTEMPTS = 3


def interpreter_command(settings: Grading) -> list[str]:
    return [str(settings.python or sys.executable), "-s", "-c"]


class PreloadError(UserError):
    def __init__(self, detail: str) -> None:
        self.detail = detail
        super().__init__(
            f"the programs' interpreter cannot import a preloaded module: {detail}.",
            where="study.toml, key grading.preload",
            fix="install the package for that interpreter, or take it off the list.",
        )


class Worker:
    def __init__(self, settings: Grading) -> None:
        their_input, our_output = os.pipe()
        our_input, their_output = os.pipe()
        self._requests, self._replies = os.fdopen(our_output, "wb"), os.fdopen(our_input, "rb")
        arguments = [str(Path(__file__).parent), str(their_input), str(their_output)]
        self._server = subprocess.Popen(
            [*interpreter_command(settings), _START_SERVER, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=(their_input, their_output),
            env=_ENVIRONMENT,
            # Signals for our process group pass it by. It leaves, tidily, when its pipe closes.
            start_new_session=True,
        )
        os.close(their_input)
        os.close(their_output)
        isolate = settings.sandbox == "on"
        fault, detail = self._ask(
            (tempfile.gettempdir(), settings.preload, settings.memory_mb, isolate)
        )
        if fault != "ready":
            self.close()
        if fault == "import":
            raise PreloadError(detail)
        if fault == "os":
            raise cannot_isolate(detail)

    def run(self, job: Job) -> Ending:
        """A kill is the machine's doing, as when memory is short, unless it comes every time."""
        for _ in range(_ATTEMPTS):
            if (ending := Ending(*self._ask(job))).kind != "killed":
                break
        return ending

    def close(self) -> None:
        """End the server and its program. A thread that is waiting in `run` gets an error."""
        with suppress(OSError):
            self._requests.close()
        self._server.wait()
        self._replies.close()

    def _ask(self, message: tuple[object, ...]) -> tuple:  # type: ignore[type-arg]
        try:
            send(self._requests, message)
            answer = tuple(receive(self._replies))
        except (EOFError, OSError, ValueError) as error:
            raise StoppedError(
                "the grading server ended unexpectedly; no program was blamed for it.",
                where=self._server.args[0],  # type: ignore[index]
                fix="check that the machine has memory and temporary space to spare, and that this "
                "is Python 3.9 or later, then run again; finished work is kept.",
            ) from error
        if answer[0] == "full":
            raise DiskFullError(f"{answer[1]}, the temporary folder (TMPDIR)")
        return answer


def cannot_isolate(reason: str) -> UserError:
    return UserError(
        f"this machine cannot isolate generated code ({reason}), so grading is refused.",
        where="the kernel: grading needs Linux 5.13 or later with Landlock and seccomp",
        fix="do one of these.\n"
        "    1. Where Docker brings a kernel of its own, as on macOS: in a checkout of\n"
        "       promptcause, with STUDY set to the study's absolute path,\n"
        "         docker build -t promptcause .\n"
        '         docker run --rm -it --init --user "$(id -u):$(id -g)" -v "$STUDY":/study '
        "promptcause run .\n"
        "    2. `promptcause run DIR --until generate` here, then copy the folder to such a\n"
        "       machine and `promptcause run DIR` there, which then needs no key.\n"
        '    3. Set sandbox = "off" under [grading], and generated code runs with your rights.',
    )
