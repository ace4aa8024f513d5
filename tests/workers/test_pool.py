import itertools
import os
import signal
import subprocess
import sys

import psutil
import pytest

from ingest.workers.pool import Workers
from ingest.workers.process import Task
from tests.support.processes import is_gone, wait_for
from tests.support.studies import ROOT
from tests.support.worker_jobs import obey
from warehouse.cores import usable_cores
from warehouse.errors import StoppedError
from warehouse.locks import writer_lock

A_RUN_THAT_WAITS = """
import pathlib, signal, sys
from ingest.workers.pool import Workers
from ingest.workers.process import Task
from tests.support.worker_jobs import obey
from warehouse.locks import writer_lock
signal.signal(signal.SIGINT, signal.default_int_handler)
folder = pathlib.Path(sys.argv[1])
with writer_lock(folder), Workers() as pool:
    list(pool.run([("", Task(obey, [folder / "pids"]))]))
"""


def run(orders):
    with Workers() as pool:
        ((_, results),) = pool.run([("", Task(obey, orders, cpu_seconds=0.3))])
    return results


def test_an_input_that_hangs_or_crashes_a_tool_loses_only_its_own_result():
    assert run(["a", "spin", "b", signal.SIGSEGV, "c"]) == ["a", None, "b", None, "c"]


def test_a_crash_that_does_not_recur_loses_nothing():
    assert run(["a", "crash if used"]) == ["a", "crash if used"]


def test_a_worker_killed_from_outside_blames_no_input():
    with pytest.raises(StoppedError, match="no program was blamed"):
        run(["a", signal.SIGKILL])


def test_a_fault_of_the_machine_stops_the_work_and_leaves_the_pool_usable():
    with Workers(1) as pool:
        with pytest.raises(StoppedError, match="the disk is full"):
            list(pool.run([("", Task(obey, ["a", "fill the disk", "b"]))]))
        assert list(pool.run([("", Task(obey, ["print", "c"]))])) == [("", ["print", "c"])]


def test_tasks_are_read_only_as_there_is_room():
    tasks = ((number, Task(obey, [number])) for number in itertools.count())
    with Workers(2) as pool:
        finished = list(itertools.islice(pool.run(tasks), 50))
    assert all([label] == results for label, results in finished)
    assert next(tasks)[0] < 60


def test_a_small_job_is_kept_to_one_worker():
    with Workers(8) as pool:
        finished = pool.run([(number, Task(obey, ["pid"])) for number in range(8)], most_workers=1)
        assert len({pid for _, (pid,) in finished}) == 1


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/", {"cpu.max": "max 100000"}, 16),
        ("0::/", {"cpu.max": "6400000 100000"}, 16),
        ("0::/a/b", {"a/cpu.max": "50000 100000", "a/b/cpu.max": "400000 100000"}, 1),
        ("4:cpu,cpuacct:/docker/a", {"cpu/cpu.cfs_quota_us": "2000", "cpu/cpu.cfs_period_us": "1000"}, 2),
        ("4:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "1000"}, 16),
        (None, {}, 16),
    ],
)  # fmt: skip
def test_a_quota_limits_the_usable_cores(tmp_path, monkeypatch, groups, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert usable_cores(tmp_path) == cores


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
    wait_for(lambda: pids.exists() and pids.read_text())
    started = [psutil.Process(int(pid)) for pid in pids.read_text().split()]
    process.send_signal(ending)
    process.wait(60)
    with writer_lock(tmp_path):
        wait_for(lambda: all(map(is_gone, started)))
    assert not list(scratch.iterdir())
