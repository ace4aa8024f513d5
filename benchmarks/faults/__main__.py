"""Kills, Ctrl-C, full disks and a failing data test on the real command line, and load.

    python -m benchmarks.faults [PART ...] [--kills N] [--jobs N] [--seed S]

Each part strikes a small study, whose models a local mock serves, and then lets a run finish. Its
marts and results must equal those of a run from nothing that nobody disturbed. Needs Linux with
user namespaces, and for `long-calls` the `huggingface` extra with SmolLM2-135M in its cache.
"""

import argparse
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.faults import verdicts
from benchmarks.faults.drill import Drill, Record, Undisturbed
from benchmarks.faults.subject import CONCURRENCY, CREATING, FEW_PROBLEMS, Subject, script
from tests.support.disks import with_small_disks
from tests.support.server import ScriptedServer

PARTS = {
    "kills-new": "Kills, from nothing",
    "kills-grown": "Kills, in a published study that has grown",
    "ctrl-c-new": "Ctrl-C, from nothing",
    "ctrl-c-grown": "Ctrl-C, in a published study that has grown",
    "disks": "Full disks",
    "long-calls": "A failing data test, and Ctrl-C in long calls",
    "load": "Verdicts under load",
}


def run_undisturbed(folder):
    """Run the small study, which parts will grow, and the whole one, noting its stages."""
    (temporary := folder / "temporary").mkdir()
    starts = {}

    def note_the_stage():
        starts.setdefault(whole.stage(), time.monotonic())

    with ScriptedServer(script) as server:
        small, whole = (Subject(folder / name, temporary, server) for name in ("small", "whole"))
        small.write(FEW_PROBLEMS)
        whole.write()
        for ending in (small.run(), whole.run(note_the_stage)):
            if ending.status:
                sys.exit(ending.said)
    times = [*starts.values(), time.monotonic()]
    stages = {name: (times[n] - times[0], times[n + 1] - times[n]) for n, name in enumerate(starts)}
    return Undisturbed(small.published(), whole.published(), stages)


def deal(stages, count, *, is_new):
    """Return one of two parts' share of the strikes. Each stage gets one, and early ones more,
    because a late strike costs a run of dbt."""
    wanted = Counter(list(stages))
    for _ in range(count - len(stages)):
        wanted[min(stages, key=lambda name: wanted[name] * max(1, stages[name][0]) ** 0.7)] += 1
    strikes = [name for name in wanted.elements() if name != CREATING]
    return Counter(strikes[is_new::2] + [CREATING] * wanted[CREATING] * is_new)


def do_part(name, folder, arguments):
    if name == "load":
        verdicts.compare(record := Record(), arguments.seed)
        return record
    undisturbed = pickle.loads((folder / "undisturbed").read_bytes())
    study, is_new = folder / name / "disk/study", name.endswith("-new")
    if not is_new:
        shutil.copytree(folder / "small", study)
    with ScriptedServer(script) as server:
        (subject := Subject(study, folder / name / "temporary", server)).write()
        drill = Drill(subject, undisturbed, arguments.seed)
        if name.startswith("kills"):
            drill.kills(deal(undisturbed.stages, arguments.kills, is_new=is_new))
        elif name.startswith("ctrl-c"):
            drill.ctrl_c(deal(undisturbed.stages, 0, is_new=is_new))
        elif name == "disks":
            drill.full_disks()
        else:
            drill.failing_data_test()
            drill.ctrl_c_in_long_calls()
        drill.finish()
    return drill.record


def in_its_own_process(name, folder):
    disks = {folder / name / "disk": 96, folder / name / "temporary": 96}
    shutil.rmtree(folder / name, ignore_errors=True)
    for disk in disks:
        disk.mkdir(parents=True)
    command = [sys.executable, "-m", __package__, *sys.argv[1:], "--folder", folder, "--do", name]
    if subprocess.call(with_small_disks(command, disks) if name == "disks" else command):
        record = Record(failures=["the drill itself broke down"])
    else:
        record = pickle.loads((folder / name / "record").read_bytes())
    lines = [*record.lines, *(f"FAILED: {failure}" for failure in record.failures)]
    print("\n  ".join([f"\n{PARTS[name]}", *lines]), flush=True)
    return record


def report(stages, records):
    kills = sum((record.kills for record in records), Counter())
    times = dict(sorted(pair for record in records for pair in record.ctrl_c_seconds.items()))
    print(f"\n{'Stage':<28}{'Kills':>6}  Seconds from Ctrl-C until no process is left")
    for stage in dict.fromkeys([*stages, *kills, *times]):
        print(f"{stage:<28}{kills[stage]:>6}  {f'{times[stage]:.2f}' if stage in times else '-'}")
    print(f"{'In all':<28}{kills.total():>6}")
    most = max(record.most_lost for record in records)
    print(f"\nMost replies of one model lost at once: {most}, with concurrency {CONCURRENCY}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"default: {' '.join(PARTS)}")
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--jobs", type=int, default=1, help="parts at once")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--folder", type=Path, help="keep the studies here, and reuse two of them")
    parser.add_argument("--do", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if unknown := {*arguments.parts} - {*PARTS}:
        parser.error(f"no such part: {', '.join(unknown)}")
    if arguments.do:
        record = do_part(arguments.do, arguments.folder, arguments)
        (arguments.folder / arguments.do / "record").write_bytes(pickle.dumps(record))
        return 0

    started = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(arguments.jobs) as threads:
        (folder := (arguments.folder or Path(scratch)).absolute()).mkdir(exist_ok=True)
        if not (saved := folder / "undisturbed").exists():
            saved.write_bytes(pickle.dumps(run_undisturbed(folder)))
        parts = arguments.parts or PARTS
        records = list(threads.map(lambda name: in_its_own_process(name, folder), parts))
        report(pickle.loads(saved.read_bytes()).stages, records)
    n_failures = sum(len(record.failures) for record in records)
    print(
        f"{n_failures} failures. It took {time.monotonic() - started:.0f} s, and "
        f"{sum(os.times()[:4]):.0f} s of CPU, at a load average of {os.getloadavg()[1]:.1f}."
    )
    return int(n_failures > 0)


if __name__ == "__main__":
    sys.exit(main())
