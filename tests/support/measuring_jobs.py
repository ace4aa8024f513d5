"""A job that misbehaves on request. Workers import a job by its name, so it needs a module."""

import os
import signal
import subprocess
from pathlib import Path


def obey(_language, orders):
    for order in orders:
        if order == "spin":
            sum(range(10**15))  # Compiled code, which no Python signal handler could interrupt.
        elif isinstance(order, signal.Signals):
            os.kill(os.getpid(), order)
        elif isinstance(order, Path):
            tool = subprocess.Popen(["sleep", "600"])
            order.write_text(f"{os.getpid()} {tool.pid}")
            tool.wait()
        yield {"order": order}
