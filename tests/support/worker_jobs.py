"""Jobs that misbehave on request. Workers import a job by its name, so it needs a module."""

import os
import signal
import subprocess
from pathlib import Path


def obey(orders):
    for order in orders:
        if order == "spin":
            sum(range(10**15))  # Compiled code, which no Python signal handler could interrupt.
        elif isinstance(order, signal.Signals):
            os.kill(os.getpid(), order)
        elif isinstance(order, Path):
            tool = subprocess.Popen(["sleep", "600"])
            order.write_text(f"{os.getpid()} {tool.pid}")
            tool.wait()
        elif order == "crash if used" and orders[0] != order:
            os.abort()
        elif order == "print":
            os.write(1, b"not an answer")
        elif order == "fill the disk":
            raise OSError("No space left on device")
        yield os.getpid() if order == "pid" else order


def extract_or_misbehave(replies):
    """Obey the comment that ends a reply, if it has one."""
    from ingest.extraction.jobs import extract_each

    for reply, problem in replies:
        order = reply.partition("# ")[2]
        list(obey([signal.Signals.__members__.get(order, order)]))
        yield from extract_each([(reply, problem)])
