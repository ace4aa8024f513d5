"""None of these would ever end by itself, so ending at all is what is tested."""

import os
import signal
import subprocess
import sys
import time

import pytest

from tests.support.studies import ROOT

COMMAND = """
import signal, sys, threading, time
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits none.
from promptcause.cli import interrupts, main
from promptcause.cli.commands import init
def execute(_):
    try:
        exec(sys.argv[1], {"ready": lambda: print(flush=True), **globals()})
    finally:
        print("unwound", flush=True)
init.execute = execute
if sys.argv[2] == "True":  # However slow the machine, this one gets to unwind.
    interrupts._SECONDS_TO_UNWIND = 9999
sys.exit(main(["init", "unused"]))
"""
WORK = {
    "python": ("ready(); time.sleep(9999)", True),
    "compiled code": ("import hashlib; ready(); hashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1, 9999)", False),
    "a query": ("import duckdb; db = duckdb.connect(); ready(); db.execute('select sum(hash(range)) from range(10000000000000)').fetchall()", None),
    "a thread that is waited for": ("threading.Thread(target=time.sleep, args=[9999]).start(); ready(); time.sleep(9999)", True),
    "a library that swallows it": ("while True:\n try: ready(); time.sleep(9999)\n except BaseException: pass", False),
    "a library that renames it": ("try: ready(); time.sleep(9999)\nexcept BaseException: raise ImportError", True),
}  # fmt: skip


@pytest.mark.parametrize(("work", "unwinds"), WORK.values(), ids=WORK)
def test_ctrl_c_ends_a_command_with_one_line_and_status_3(work, unwinds):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    process = subprocess.Popen(
        [sys.executable, "-c", COMMAND, work, str(unwinds)],
        cwd=ROOT,
        start_new_session=True,
        **pipes,
    )
    try:
        process.stdout.readline()
        time.sleep(0.2)
        os.killpg(process.pid, signal.SIGINT)
        stdout, stderr = process.communicate(timeout=60)
    finally:
        process.kill()
    assert (process.returncode, stderr.count("\n"), stderr[:8]) == (3, 1, "Stopped.")
    assert "unwound" in stdout or not unwinds
