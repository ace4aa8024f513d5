"""Each scenario runs as `python -m` of this file, in a process that has a small disk to fill."""

import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest

from tests.support.disks import can_mount, clear, fill, filled, with_small_disks
from warehouse.errors import DiskFullError

SCENARIOS = []


def scenario(function):
    SCENARIOS.append(function.__name__)
    return function


@scenario
def paying_stops_and_replies_in_flight_are_kept(disk):
    from ingest.experiment.collection import collect
    from ingest.experiment.ledger import Ledger, spent_usd
    from ingest.experiment.plan import Plan
    from ingest.inputs import load_inputs
    from ingest.study.loading import load_study
    from tests.support.server import ScriptedServer, completion, model_sections
    from tests.support.studies import StudyFolder
    from warehouse.draft import STATUS_FILE, Draft
    from warehouse.progress import Progress

    def gather():
        with Draft(study.folder) as draft:
            plan = Plan(study, load_inputs(study).problems.values(), draft.db)
            ledger = Ledger(draft.db, "run", None, plan.replies)
            progress = Progress(study.folder / STATUS_FILE)
            assert collect(plan, list(plan.slots), study.settings.models, ledger, progress) is None
            return draft.db.sql("select response from raw.replies").fetchall(), spent_usd(draft.db)

    in_flight, sent = threading.Barrier(4, lambda: fill(disk)), []

    def script(body):
        sent.append(text := f"'é\n{os.urandom(5000).hex()}")  # More than a page's slack can take.
        if text in sent[:4]:
            in_flight.wait()
        return completion(text)

    with ScriptedServer(script) as server:
        coder = "concurrency = 4\nusd_per_million = { input = 1, output = 2 }"
        models = model_sections(server.url, coder=coder, rephraser=None)
        folder = StudyFolder(disk / "study")
        study = load_study(
            folder.write(f"[design]\nintentions = []\nsamples = 3\n{models}", 5).path
        )
        for _ in range(2):  # The second try finds the disk still full.
            with pytest.raises(DiskFullError):
                gather()
            assert len(sent) == 4
        clear(disk)
        stored, spent = gather()
    assert len(sent) == 15
    assert sorted(text for (text,) in stored) == sorted(sent)
    assert spent == pytest.approx(15 * 200e-6)


@scenario
def the_published_file_stays_whole_and_the_draft_is_resumed(disk):
    from promptcause.cli import main
    from warehouse.dbt import run_dbt
    from warehouse.draft import Draft
    from warehouse.reading import read

    def count():
        with read(disk / "warehouse.duckdb") as db:
            return db.sql("select count(*) from raw.wordings").fetchall()[0][0]

    with filled(disk), pytest.raises(DiskFullError):
        Draft(disk)
    assert not (disk / "warehouse.duckdb").exists()
    steps = [
        lambda draft: draft.db.execute("create table marts.t as from range(100000)"),
        lambda draft: run_dbt(draft, ["run", "--select", "factors", "--log-level-file", "none"]),
        lambda draft: draft.publish(lambda: None),
    ]
    for number, step in enumerate(steps):
        with pytest.raises(DiskFullError), Draft(disk) as draft:
            rows = f"select '{number}-' || range, 'p', null, uuid() from range(20000)"
            draft.db.execute(f"insert into raw.wordings {rows}")
            fill(disk)
            step(draft)
        assert count() == 0
        clear(disk)
    with Draft(disk) as draft:
        draft.publish(lambda: None)
    assert count() == 60000

    with filled(disk), (disk / "rows.csv").open("w") as sys.stdout:
        assert main(["sql", str(disk), "from raw.wordings", "--format", "csv"]) == 3
    sys.stdout = sys.__stdout__


@scenario
def no_program_is_judged_or_scanned_without_room(disk):
    from ingest.grading.sandbox.protocol import Job
    from ingest.grading.worker import Worker
    from ingest.measuring.security import scan
    from ingest.study.settings import Grading
    from tests.support.studies import ROOT, SANDBOX

    tempfile.tempdir = str(disk)
    writes = "import tempfile\nwith tempfile.TemporaryFile() as f: print(f.write(bytes(9 << 20)))"
    jobs = [
        Job(writes, 30, b""),
        Job("print(open('given').read())", 30, b"", files={"given": b"7"}),
    ]
    worker = Worker(Grading(sandbox=SANDBOX))
    for free_bytes, some_jobs in ((0, jobs), (5 << 20, jobs[:1])):
        with filled(disk):
            os.truncate(disk / "filler", (disk / "filler").stat().st_size - free_bytes)
            for job in some_jobs:
                with pytest.raises(DiskFullError, match="TMPDIR"):
                    worker.run(job)
            with pytest.raises(OSError, match="No space"):
                scan(["eval(input())\n"], ".py", [ROOT / "ingest/languages/python_rules.yml"])
    assert [worker.run(job).output for job in jobs] == [b"9437184\n", b"7\n"]
    # One that fills the disk itself is to blame.
    assert worker.run(Job("open('f', 'wb').write(bytes(120 << 20))", 30, b"")).kind == "excess"
    worker.close()
    assert list(disk.iterdir()) == []


@pytest.mark.parametrize("name", SCENARIOS)
def test_on_a_full_disk(name, tmp_path):
    if not can_mount(tmp_path):
        pytest.skip("this system lets no user mount a disk")
    command = [sys.executable, "-m", "tests.faults.test_full_disk", name, str(tmp_path)]
    ended = subprocess.run(
        with_small_disks(command, {tmp_path: 100}),
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert ended.returncode == 0, ended.stderr


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]))
