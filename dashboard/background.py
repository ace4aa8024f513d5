"""A writer started from the browser. It gets a process of its own, as from the command line."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from warehouse.errors import ExplainedError

Result = TypeVar("Result")


class Job(Generic[Result]):
    """Outlives the page that started it, but not the server."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self.result: Result | None = None
        self.failure: tuple[str, str] | None = None  # what happened, and what to do
        self._thread = threading.Thread(target=self._run, args=[pickle.dumps(work)], daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def _run(self, work: bytes) -> None:
        with subprocess.Popen(
            [sys.executable, "-m", __name__, Path.cwd()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=Path(__file__).parents[1],
        ) as process:
            assert process.stdin and process.stdout
            process.stdin.write(work)
            process.stdin.flush()
            try:
                self.result, self.failure = pickle.load(process.stdout)
            except (EOFError, pickle.UnpicklingError):
                fix = "read the dashboard's terminal for why. Replies that arrived are kept."
                self.failure = ("the work ended unexpectedly.", fix)
            process.wait()


def _do_the_work() -> None:
    os.chdir(sys.argv[1])  # A local model's folder may be named relative to the server's.
    answer = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not mix with the answer.
    work = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_stop_with_the_server, daemon=True).start()
    with answer:
        try:
            pickle.dump((work(), None), answer)
        except ExplainedError as error:
            pickle.dump((None, (error.what, error.fix)), answer)


def _stop_with_the_server() -> None:
    os.read(0, 1)  # This returns when the server's end of the pipe closes.
    os.kill(os.getpid(), signal.SIGTERM)  # The next writer resumes a killed one's draft.


if __name__ == "__main__":
    _do_the_work()
