"""The time and memory of a command and all its processes, in all and stage by stage."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

SECONDS_BETWEEN_LOOKS = (0.02, 0.25)
"""At first, so that a quick command is seen at all, and in the end."""
OUTSIDE_A_STAGE = "Starting"


@dataclass
class Usage:
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    megabytes: float = 0.0


def look(process: psutil.Process) -> tuple[float, float]:
    """Return the CPU seconds and megabytes of a process tree. Shared pages count for each user."""
    cpu_seconds = resident = 0
    with suppress(psutil.Error):
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error), each.oneshot():
                cpu_seconds += sum(each.cpu_times()[:4])
                resident += each.memory_info().rss
    return cpu_seconds, resident / 1e6


def measure(command: list, status_file: Path | None = None) -> tuple[Usage, dict[str, Usage]]:
    """Run a command. What it uses goes to the stage that its status file last named."""
    stages: dict[str, Usage] = {}
    ended = threading.Event()

    def watch(process: psutil.Process) -> None:
        stage, before, cpu_before = OUTSIDE_A_STAGE, started, 0.0
        least, most = SECONDS_BETWEEN_LOOKS
        while not ended.wait(min(most, least + (before - started) / 10)):
            if status_file:
                with suppress(FileNotFoundError):
                    stage = json.loads(status_file.read_text())["stage"]
            cpu_seconds, megabytes = look(process)
            # A process that has just ended is in nobody's count until its parent has waited.
            now, cpu_seconds = time.perf_counter(), max(cpu_seconds, cpu_before)
            usage = stages.setdefault(stage, Usage())
            usage.seconds += now - before
            usage.cpu_seconds += cpu_seconds - cpu_before
            usage.megabytes = max(usage.megabytes, megabytes)
            before, cpu_before = now, cpu_seconds

    with tempfile.TemporaryFile("w+") as said:
        started = time.perf_counter()
        child = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=said)
        watcher = threading.Thread(target=watch, args=[child], daemon=True)
        watcher.start()
        _, status, used = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        ended.set()
        watcher.join()
        if status:
            said.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{said.read()[-3000:]}")
    # Not ru_maxrss, which is of one process, and starts at the size of ours.
    peak = max((each.megabytes for each in stages.values()), default=0.0)
    return Usage(seconds, used.ru_utime + used.ru_stime, peak), stages
