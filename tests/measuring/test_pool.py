import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from ingest.measuring.pool import Pool, Task
from tests.support.measuring_jobs import obey
from tests.support.studies import ROOT
from warehouse.errors import StoppedError
from warehouse.locks import writer_lock

A_RUN_THAT_WAITS = """
import pathlib, signal, sys
from ingest.measuring.pool import Pool, Task
from tests.support.measuring_jobs import obey
from warehouse.locks import writer_lock
signal.signal(signal.SIGINT, signal.default_int_handler)
folder = pathlib.Path(sys.argv[1])
with writer_lock(folder), Pool() as pool:
    list(pool.run([Task(obey, "python", [folder / "pids"], 0)]))
"""


def run(orders):
    with Pool() as pool:
        ((_, results),) = pool.run([Task(obey, "python", orders, cpu_seconds=0.3)])
    return [columns.get("order") for columns in results]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_an_input_that_hangs_or_crashes_a_tool_loses_only_its_own_result():
    assert run(["a", "spin", "b", signal.SIGSEGV, "c"]) == ["a", None, "b", None, "c"]


def test_a_worker_killed_from_outside_blames_no_input():
    with pytest.raises(StoppedError, match="no program was blamed"):
        run(["a", signal.SIGKILL])


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_workers_and_their_tools_end_with_the_run(tmp_path, ending):
    (scratch := tmp_path / "scratch").mkdir()
    process = subprocess.Popen(
        [sys.executable, "-c", A_RUN_THAT_WAITS, tmp_path],
        cwd=ROOT,
        env={**os.environ, "TMPDIR": str(scratch)},
        stderr=subprocess.DEVNULL,
    )
    pids = tmp_path / "pids"
    wait_until(lambda: pids.exists() and pids.read_text())
    process.send_signal(ending)
    process.wait(60)
    with writer_lock(tmp_path):
        wait_until(lambda: all(is_gone(int(pid)) for pid in pids.read_text().split()))
    assert not list(scratch.iterdir())
