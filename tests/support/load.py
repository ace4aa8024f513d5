"""A loaded machine: one core, shared with processes that never rest."""

import os
import subprocess
from contextlib import contextmanager

# Each in a session of its own, like a sandbox: Linux may share a core out by session.
_SPIN = ["sh", "-c", "while kill -0 $PPID; do :; done"]


@contextmanager
def crowded_core(n_spinners):
    """Confine this thread, and all that it starts, to a core that these spinners share."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    spinners = [subprocess.Popen(_SPIN, start_new_session=True) for _ in range(n_spinners)]
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
        for spinner in spinners:
            spinner.kill()
            spinner.wait()
