"""Verdicts do not depend on what else the machine is doing."""

import os
import signal
import subprocess
import sys
import time

import pytest

from ingest.grading.pool import Pool, Task
from ingest.grading.sandbox import usage
from ingest.grading.verdicts import TimeLimits
from ingest.problems.problem import CallTest, Problem, StdinTest
from ingest.study.settings import Grading
from tests.support.load import crowded_core
from tests.support.studies import SANDBOX

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells of waiting")

SCRIPT = Problem("script", "", tests=(StdinTest(b"", b"7"),))
FUNCTION = Problem("function", "", entry_point="f", tests=(CallTest([], 7),))
TOOLS = """
import threading, time
def work(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
def apart(*functions):
    threads = [threading.Thread(target=function) for function in functions]
    for thread in threads: thread.start()
    for thread in threads: thread.join()
"""
BODIES = {
    "work(0.12)": "pass",
    "time.sleep(0.1)": "pass",
    "for _ in range(20): work(0.003); time.sleep(0.002)": "pass",
    "apart(lambda: work(0.1), lambda: work(0.1))": "pass",
    "work(9999)": "timeout",
    "time.sleep(9999)": "timeout",
    "while True: time.sleep(0.01)": "timeout",
    "apart(lambda: time.sleep(9999))": "timeout",
}


def task(problem, body):
    code = f"{TOOLS}def f():\n    {body}\n    return 7\n" + "print(f())" * (problem is SCRIPT)
    return Task(problem, code, TimeLimits(0.3, 0.3))


def test_one_worker_and_eight_on_a_crowded_core_agree():
    expected = {task(p, body).code: o for p in (SCRIPT, FUNCTION) for body, o in BODIES.items()}
    tasks = [task(problem, body) for problem in (SCRIPT, FUNCTION) for body in BODIES]
    for size, n_spinners in ((1, 0), (8, 1)):
        with crowded_core(n_spinners), Pool(Grading(sandbox=SANDBOX), size) as pool:
            graded = {each.code: verdict for each, (verdict,) in pool.grade(tasks)}
        assert {code: verdict.outcome for code, verdict in graded.items()} == expected
        # A reference's time sets later limits, so it may hold no waiting either.
        assert max(verdict.seconds for verdict in graded.values()) < 0.3


def test_a_references_sleep_counts_towards_the_limit_after_a_timeout(grade):
    for problem in (SCRIPT, FUNCTION):
        (verdict,) = grade(problem, task(problem, "time.sleep(0.5)").code)
        assert TimeLimits.of(3, verdict.seconds).after_a_timeout > 0.5


def test_a_wait_for_a_core_that_has_not_ended_is_not_counted(monkeypatch):
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as spinner:
        # What the kernel shows of a process for as long as it is kept off the cores.
        monkeypatch.setattr(usage, "_scheduler_times", lambda _: {"thread": (1.0, 1.0)})
        stopwatch = usage.Stopwatch(spinner.pid)
        time.sleep(0.05)
        seconds = stopwatch.seconds()
        os.kill(spinner.pid, signal.SIGKILL)
    assert seconds == 0
