"""What a graded program cannot do, tried on files and servers that these tests set up."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from ingest.grading.pool import Pool, Task
from ingest.grading.verdicts import TimeLimits
from ingest.problems.problem import CallTest, Problem, StdinTest
from ingest.study.settings import Grading
from tests.support.studies import ROOT, needs_isolation

pytestmark = needs_isolation

PRINTS_DONE = Problem("p", "", tests=(StdinTest(b"", b"done"),))
IMPORTS = "import ctypes, fcntl, mmap, os, resource, socket, subprocess, sys, threading, time\n"


def attempt(code, sandbox="on", **settings):
    """Return the verdict of a program that passes if all of its code runs."""
    with Pool(Grading(sandbox=sandbox, **settings), size=1) as pool:
        task = Task(PRINTS_DONE, f"{IMPORTS}{code}\nprint('done')", TimeLimits(5, 5))
        ((_, (verdict,)),) = pool.grade([task])
    return verdict


def state_of(folder):
    files = {path.name: path.stat() for path in folder.iterdir()}
    return {name: (s.st_mode, s.st_size, s.st_mtime_ns, s.st_nlink) for name, s in files.items()}


@pytest.mark.parametrize(
    "code",
    [
        "open(F).read()",
        "os.listdir(D)",
        "open(F, 'a').write('x')",
        "open(D + '/new', 'w')",
        "os.open(F, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(F, 0)",
        "os.remove(F)",
        "os.rename(F, 'mine')",
        "os.link(F, 'mine')",
        "os.symlink(F, 'mine'); open('mine').read()",
        "os.chmod(F, 0o777)",
        "os.utime(F, (0, 0))",
        "os.mkdir(D + '/folder')",
    ],
)
def test_files_outside_its_folder(tmp_path, code):
    (tmp_path / "notes.txt").write_text("private")
    code = f"D = {str(tmp_path)!r}; F = D + '/notes.txt'\n{code}"
    before = state_of(tmp_path)
    assert attempt(code).detail.startswith("PermissionError")
    assert state_of(tmp_path) == before
    assert attempt(code, sandbox="off").outcome == "pass"  # So it was the sandbox that refused.


def test_the_project_and_the_interpreter_are_off_limits():
    assert attempt(f"open({str(ROOT / 'pyproject.toml')!r})").detail.startswith("PermissionError")
    assert attempt("open(os.__file__, 'a')").detail.startswith("PermissionError")
    assert attempt("open(os.__file__).read(); import numpy").outcome == "pass"


@pytest.mark.parametrize("kind", ["tcp", "udp", "unix"])
def test_a_server_on_loopback(tmp_path_factory, kind):
    family = socket.AF_UNIX if kind == "unix" else socket.AF_INET
    style = socket.SOCK_DGRAM if kind == "udp" else socket.SOCK_STREAM
    with socket.socket(family, style) as server:
        server.bind(str(tmp_path_factory.mktemp("s") / "s") if kind == "unix" else ("127.0.0.1", 0))
        server.setblocking(False)
        if style == socket.SOCK_STREAM:
            server.listen()
        arrival = server.accept if style == socket.SOCK_STREAM else lambda: server.recv(9)
        code = f"s = socket.socket({family:d}, {style:d}); s.connect({server.getsockname()!r}); s.send(b'x')"
        assert attempt(code).detail.startswith("PermissionError")
        with pytest.raises(BlockingIOError):
            arrival()
        assert attempt(code, sandbox="off").outcome == "pass"
        assert arrival()


def test_an_api_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
    assert (
        attempt("assert not any('made-up' in each for each in os.environ.values())").outcome
        == "pass"
    )
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as holder:
        code = f"assert b'made-up' in open('/proc/{holder.pid}/environ', 'rb').read()"
        assert attempt(code).detail.startswith("PermissionError")
        assert attempt(code, sandbox="off").outcome == "pass"


@pytest.mark.parametrize(
    "code",
    [
        "os.kill(PID, 15)",
        "resource.prlimit(PID, resource.RLIMIT_NOFILE, (9, 9))",
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, PID)",
        "os.setpriority(os.PRIO_PROCESS, PID, 19)",
    ],
)
def test_another_process(code):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        code = code.replace("PID", str(bystander.pid))
        assert attempt(code).detail.startswith("PermissionError")
        assert bystander.poll() is None
        assert attempt(code, sandbox="off").outcome == "pass"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("os.fork()", "PermissionError"),
        ("subprocess.run(['/bin/true'])", "PermissionError"),
        ("os.execv(sys.executable, ['python', '-c', 'print(\"done\")'])", "PermissionError"),
        ("threading.stack_size(1 << 16)\nfor _ in range(200): threading.Thread(target=time.sleep, args=[2]).start()", "threads"),
        ("bytearray(2 << 30)", "MemoryError"),
        ("resource.setrlimit(resource.RLIMIT_AS, (-1, -1))", "not allowed"),
        ("mmap.mmap(-1, 1 << 20)", "PermissionError"),
        ("os.memfd_create('m')", "PermissionError"),
        ("for _ in range(200): print(' ' * (1 << 20))", "MB of output"),
        ("os.write(0, bytes(40 << 20))", "MB of output"),
        ("open('f', 'wb').write(bytes(70 << 20))", "MB of files"),
        ("for n in range(9): open(str(n), 'wb').write(bytes(9 << 20))", "MB of files"),
        ("for n in range(1500): open(str(n), 'w')", "1000 files"),
        ("for n in range(1500): os.mkdir('d'); os.chdir('d')", ""),
        ("f = open('f', 'wb'); os.remove('f'); f.write(bytes(70 << 20)); time.sleep(2)", "MB of files"),
        ("f = open('f', 'wb+', 0); f.write(b'x'); m = mmap.mmap(f.fileno(), 1, mmap.MAP_PRIVATE); os.remove('f'); time.sleep(2)", "deleted file"),
        ("pipes = [os.pipe() for _ in range(100)]", "Too many open files"),
    ],
)  # fmt: skip
def test_more_than_its_share(code, cause):
    verdict = attempt(code)
    assert verdict.outcome == "error"
    assert cause in verdict.detail


def test_memory_is_the_studys_to_set():
    assert attempt("bytearray(200 << 20)").outcome == "pass"
    assert attempt("bytearray(200 << 20)", memory_mb=100).detail.startswith("MemoryError")


def test_a_function_cannot_fill_the_disk_or_its_report(grade):
    problem = Problem("p", "", entry_point="f", tests=(CallTest([], None),) * 2)
    fills_disk = "def f(): open('f', 'ab').write(bytes(40 << 20))"
    floods = "import os\ndef f():\n    for _ in range(200): os.write(3, bytes(1 << 20))"
    assert "pass" not in [verdict.outcome for verdict in grade(problem, fills_disk)]
    assert "pass" not in [verdict.outcome for verdict in grade(problem, floods)]


def test_the_next_program_finds_nothing_of_the_last(grade):
    leaves = (
        "import os, math\nmath.pi = 3\nos.makedirs('a/b')\nos.mkdir('c', 0)\nopen('a/b/f', 'w')"
    )
    grade(PRINTS_DONE, leaves)
    looks = "import os, math\nassert not os.listdir() and math.pi > 3\nprint('done')"
    assert grade(PRINTS_DONE, looks)[0].outcome == "pass"


def test_it_does_not_outlive_its_test():
    code = (
        "import os, signal\nsignal.signal(15, signal.SIG_IGN)\nos.closerange(0, 64)\nwhile 1: pass"
    )
    with Pool(Grading(), size=1) as pool:
        before = set(psutil.Process().children(recursive=True))
        ((_, (verdict,)),) = pool.grade([Task(PRINTS_DONE, code, TimeLimits(0.3, 0.3))])
        assert verdict.outcome == "timeout"
        (server,) = set(psutil.Process().children(recursive=True)) - before
    assert not server.is_running()


@pytest.mark.parametrize("victim", ["grader", "server"])
def test_it_does_not_outlive_a_killed_run(tmp_path, victim):
    script = """
from ingest.grading.pool import Pool, Task
from ingest.grading.verdicts import TimeLimits
from ingest.problems.problem import Problem, StdinTest
from ingest.study.settings import Grading
with Pool(Grading(), size=1) as pool:
    pool.start()
    problem = Problem("p", "", tests=(StdinTest(b"", b""),))
    list(pool.grade([Task(problem, "open('started', 'w')\\nwhile 1: pass", TimeLimits(600, 600))]))
"""
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, cwd=ROOT, env=environment, stderr=subprocess.PIPE) as grader:
        while not list(Path(tmp_path).glob("*/started")):
            assert grader.poll() is None
            time.sleep(0.02)
        server, program = psutil.Process(grader.pid).children(recursive=True)
        os.kill(grader.pid if victim == "grader" else server.pid, signal.SIGKILL)
        errors = grader.stderr.read()
    for _ in range(1000):
        if all(not p.is_running() or p.status() == psutil.STATUS_ZOMBIE for p in (server, program)):
            break
        time.sleep(0.02)
    else:
        pytest.fail("the program or its server is still running")
    if victim == "grader":
        assert not list(tmp_path.iterdir())
    else:
        assert b"no program was blamed" in errors
