"""The drill's study: running the real command on it, striking it, and inspecting what is left."""

import ctypes
import json
import os
import random
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.faults.tables import published_tables
from benchmarks.meter import look
from tests.support.server import able_model, model_sections
from tests.support.studies import COMMAND, ROOT, StudyFolder, write_jsonl
from warehouse.draft import STATUS_FILE, Draft
from warehouse.schema import DRAFT_FOLDER

FEW_PROBLEMS, ALL_PROBLEMS = 4, 22
CONCURRENCY = 4
STARTING, CREATING, SUMMING_UP = "(starting)", "(creating the warehouse)", "(summing up)"
PROGRAMS_FILE = "note"
_DESIGN = '[design]\nintentions = ["length", "formal"]\nprompts_per_problem = 5\nsamples = 2\n'
_PRICED = f"concurrency = {CONCURRENCY}\nusd_per_million = {{ input = 1, output = 2 }}"
# So that programs differ, and need the temporary folder's disk to pass.
_WRITES_A_FILE = f"""\
    import os, time
    with open("{PROGRAMS_FILE}", "w") as file:
        file.write("{{}}" * 999)
        time.sleep(0.002)
    os.remove("{PROGRAMS_FILE}")
    return"""
_STAYS = re.compile("filler|torchinductor_")  # Ours, and the cache that torch keeps between runs.
_ADOPT_ORPHANS = 36


def script(body):
    time.sleep(0.02)
    answer = able_model(body)
    message = answer.body["choices"][0]["message"]
    message["content"] = message["content"].replace(
        "    return", _WRITES_A_FILE.format(body["seed"] % 5)
    )
    return answer


@dataclass
class Ending:
    status: int
    said: str
    stage: str | None
    """Where it was struck, or None if it never was."""
    seconds: float
    """From the strike until its last process had gone."""
    asked: list[dict]
    left_behind: list[str]


class Subject:
    def __init__(self, folder, temporary, server):
        self.study, self.temporary, self.server = StudyFolder(folder), temporary, server
        self.draft = folder / DRAFT_FOLDER
        # Workers of a killed command become our children, so that none can go unnoticed.
        ctypes.CDLL(None).prctl(_ADOPT_ORPHANS, 1, 0, 0, 0)
        # A job in the background ignores Ctrl-C, and would pass that on.
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def write(self, n_problems=ALL_PROBLEMS):
        options = {"coder": _PRICED, "rephraser": _PRICED, "names": ("one", "two")}
        self.study.write(_DESIGN + model_sections(self.server.url, **options), n_problems)

    def write_one_for_dibs(self):
        """DiBS runs only where features depend on each other, so import a chain of them."""
        noise, rows = random.Random(0).gauss, []
        for number in range(600):
            row = {"problem_id": f"p{number // 10}", "model": "m", "style": "ab"[number % 2]}
            value = 2 * (number % 2)
            for name in ("first", "second", "third", "score"):
                row[name] = value = value + noise(0, 1)
            rows.append(row | {"score": sum(list(row.values())[3:])})
        write_jsonl(self.study.path / "chain.jsonl", rows)
        (self.study.path / "study.toml").write_text(
            '[[imports]]\npath = "chain.jsonl"\nfactors = { style = "a" }\n'
            'metrics = ["score"]\nfeatures = ["first", "second", "third"]\n'
        )

    def run(self, aim=lambda: False, strike=None, command=("run",)):
        """Run to the end, and call `strike` as soon as `aim` returns True."""
        self._old_status, self._stage = self._status(), STARTING
        self._old_databases = self._databases()
        self._asked_before = len(self.server.requests)
        settings = {"PYTHONPATH": str(ROOT), "TMPDIR": str(self.temporary), "HF_HUB_OFFLINE": "1"}
        with tempfile.TemporaryFile("w+") as said:
            child = subprocess.Popen(
                [*COMMAND, command[0], str(self.study.path), *command[1:]],
                stdout=subprocess.DEVNULL,
                stderr=said,
                env=os.environ | settings,
                start_new_session=True,
            )
            self.process = psutil.Process(child.pid)
            stage, struck_at = None, time.monotonic()
            while stage is None and child.poll() is None:
                time.sleep(0.003)
                with suppress(psutil.NoSuchProcess, FileNotFoundError, ProcessLookupError):
                    if aim():
                        self.process.suspend()  # It must not move on while we note where it is.
                        stage = self.stage()
                        strike()
                        struck_at = time.monotonic()
                        self.process.resume()
            status = child.wait()
            left_behind = _processes_that_stay()
            seconds = time.monotonic() - struck_at
            left_behind += [
                path.name for path in self.temporary.glob("*") if not _STAYS.match(path.name)
            ]
            said.seek(0)
            return Ending(status, said.read(), stage, seconds, self.asked(), left_behind)

    def asked(self):
        return self.server.requests[self._asked_before :]

    @contextmanager
    def held_still(self):
        """Workers too must not get past the moment, while a disk is being filled."""
        family = self._family()
        _send(family, signal.SIGSTOP)
        yield
        _send(family, signal.SIGCONT)

    def kill(self):
        self.process.kill()

    def press_ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)

    def stage(self):
        """Return the status file's stage, or a name of ours for the times that it leaves out."""
        status = self._status()
        if not self.study.warehouse.exists() and self._databases() - self._old_databases:
            return CREATING
        if status and status != self._old_status:
            self._stage = json.loads(status[1])["stage"]
        elif status is None and self._stage != STARTING:
            self._stage = SUMMING_UP
        return self._stage

    def cpu_seconds(self):
        return look(self.process)[0]

    def has_loaded(self, library):
        return any(library in Path(f"/proc/{p.pid}/maps").read_text() for p in self._family())

    def published(self):
        return published_tables(self.study.warehouse)

    def unstored(self, requests):
        """Count, by model, the requests whose replies the next run would not find."""
        if not requests:
            return Counter()
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(self.study.path, Path(scratch, "copy"))
            with Draft(copy) as draft:
                rows = draft.db.sql("select request from raw.replies").fetchall()
        stored = {_spelt(json.loads(request)) for (request,) in rows}
        return Counter(body["model"] for body in requests if _spelt(body) not in stored)

    def _family(self):
        return [self.process, *self.process.children(recursive=True)]

    def _databases(self):
        with suppress(FileNotFoundError):
            return {(path, path.stat().st_mtime_ns) for path in self.draft.glob("*.duckdb")}
        return set()

    def _status(self):
        with suppress(FileNotFoundError), (self.study.path / STATUS_FILE).open() as file:
            return os.fstat(file.fileno()).st_mtime_ns, file.read()
        return None


def _send(processes, number):
    for each in processes:
        with suppress(psutil.NoSuchProcess):
            each.send_signal(number)


def _spelt(body):
    return json.dumps(body, sort_keys=True)


def _processes_that_stay(patience=20):
    deadline = time.monotonic() + patience
    while (children := psutil.Process().children()) and time.monotonic() < deadline:
        psutil.wait_procs(children, timeout=0.02)
    names = []
    for each in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            names.append(" ".join(each.cmdline())[:200])
            each.kill()
    return names
