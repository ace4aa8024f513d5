"""Every command and dashboard page on whole studies, with the time and memory of each stage.

    python -m benchmarks.commands FOLDER STUDY... [--taskeval PROBLEMS PARQUET] [--timeout S]

The studies are `small` (40 problems), `paper` (500) and `paper-x10`, and with TaskEval's files
`taskeval` and `taskeval-x10`. Each is kept in FOLDER with its figures, so a second call measures
only what is missing. A run that was cut short starts again from nothing.
"""

import argparse
import json
import shutil
import statistics
import sys
from collections import deque
from dataclasses import asdict
from pathlib import Path

import psutil

from benchmarks.dashboard import serving, view
from benchmarks.meter import Usage, look, measure
from benchmarks.studies import Generated, TaskEval
from dashboard.app import PAGES
from tests.support.server import ScriptedServer
from warehouse.draft import STATUS_FILE
from warehouse.reading import find_warehouse, read

PROMPTCAUSE = [sys.executable, "-m", "promptcause"]
SIZES = {"small": 40, "paper": 500, "paper-x10": 5000}
COPIES = {"taskeval": 1, "taskeval-x10": 10}
REPEATS = 5
_COUNTS = """
    select
        count(distinct problem_id) as problems, count(distinct prompt_id) as prompts,
        count(*) as samples, count(distinct hash(code)) as distinct_programs
    from marts.programs
"""


def run_from_nothing(study, folder: Path) -> dict[str, Usage]:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with ScriptedServer(study.answer) as server:
        server.requests = server.paths = server.headers = deque(maxlen=0)  # Too many to keep.
        text = study.write(folder, server.url) + f"[grading]\ntimeout = {study.timeout}\n"
        (folder / "study.toml").write_text(text)
        planned = {"plan": measure([*PROMPTCAUSE, "plan", folder])[0]} if study.answer else {}
        whole, stages = measure([*PROMPTCAUSE, "run", folder], folder / STATUS_FILE)
    return planned | {"run": whole} | {f"  {name}": usage for name, usage in stages.items()}


def other_commands(study, folder: Path) -> dict[str, Usage]:
    with read(find_warehouse(folder)) as db:
        ((problem, prompt),) = db.sql(
            "select problem_id, prompt from marts.prompts order by all limit 1"
        ).fetchall()
        ((feature,),) = db.sql(
            "select min(source) from results.edges join marts.dictionary on source = name "
            "where kind = 'feature'"
        ).fetchall()
    (folder / "prompt.txt").write_text(f"Take care. {prompt}")
    gate = ["--metric", "solved", "--factor", study.factor, "--level", study.level]
    commands = {
        "run, with nothing to do": ["run", folder],
        "whatif --set": ["whatif", folder, "--set", f"{study.factor}={study.level}"],
        "whatif --shift": ["whatif", folder, "--shift", f"{feature}=1"],
        "whatif --prompt": [
            *("whatif", folder, "--prompt", folder / "prompt.txt", "--problem", problem)
        ],
        "optimize": ["optimize", folder, "--metric", "solved"],
        "check": ["check", folder, *gate, "--margin", "0.2"],
        "report": ["report", folder, "-o", folder / "report.html"],
        "export": ["export", folder, "-o", folder / "export.parquet"],
        "dbt build": ["dbt", folder, "build"],
    }
    quick = {
        'python -c "import duckdb"': [sys.executable, "-c", "import duckdb"],
        "--help": [*PROMPTCAUSE, "--help"],
        "sql": [*PROMPTCAUSE, "sql", folder, "from results.effects where q_value < 0.05"],
    }
    usages = {name: median([measure(c)[0] for _ in range(REPEATS)]) for name, c in quick.items()}
    usages["init"], _ = measure([*PROMPTCAUSE, "init", folder / "new"])
    shutil.rmtree(folder / "new")
    return usages | {name: measure([*PROMPTCAUSE, *c])[0] for name, c in commands.items()}


def pages(study, folder: Path) -> dict[str, Usage]:
    """Each page's first view, and then its median. The memory is the server's after those."""
    usages = {}
    with serving(folder) as visit, visit() as connection:
        (server,) = psutil.Process().children()
        for page in PAGES:
            views = []
            for _ in range(1 + REPEATS):
                cpu_before, _ = look(server)
                seconds, errors = view(connection, page)
                if errors:
                    sys.exit("\n".join(errors))
                cpu_seconds, megabytes = look(server)
                views.append(Usage(seconds, cpu_seconds - cpu_before, megabytes))
            usages[f"page {page}, first"], usages[f"page {page}"] = views[0], median(views[1:])
    return usages


def median(usages: list[Usage]) -> Usage:
    seconds = statistics.median_low(each.seconds for each in usages)
    return next(each for each in usages if each.seconds == seconds)


def figures_of(study, folder: Path) -> dict[str, Usage]:
    figures = {}
    for part in (run_from_nothing, other_commands, pages):
        if not (saved := folder / f"{part.__name__}.json").exists():
            print(f"{folder.name}: {part.__name__.replace('_', ' ')}", file=sys.stderr)
            saved.write_text(json.dumps(part(study, folder), default=asdict))
        figures |= {name: Usage(**each) for name, each in json.loads(saved.read_text()).items()}
    return figures


def show(folder: Path, figures: dict[str, Usage], tenth: dict[str, Usage]) -> None:
    with read(find_warehouse(folder)) as db:
        (counts,) = db.sql(_COUNTS).to_arrow_table().to_pylist()
    print(f"\n{folder.name}:", ", ".join(f"{count:,} {name}" for name, count in counts.items()))
    print(f"{'':<30}{'seconds':>9}{'CPU':>9}{'MB':>7}", "    growth in each" * bool(tenth))
    for name, usage in figures.items():
        growth = ""
        if (before := tenth.get(name)) and before.cpu_seconds and before.megabytes:
            pairs = zip(asdict(usage).values(), asdict(before).values(), strict=True)
            growth = "".join(f"{now / then:>6.1f}" for now, then in pairs)
        used = f"{usage.seconds:>9.2f}{usage.cpu_seconds:>9.2f}{usage.megabytes:>7.0f}"
        print(f"{name:<30}{used} {growth}".rstrip(), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("studies", nargs="+", choices=[*SIZES, *COPIES])
    parser.add_argument("--taskeval", type=Path, nargs=2, metavar=("PROBLEMS", "PARQUET"))
    parser.add_argument("--timeout", type=float, default=3.0, help="seconds for each test")
    arguments = parser.parse_args()
    if COPIES.keys() & arguments.studies and not arguments.taskeval:
        parser.error("those studies need --taskeval")
    measured = {}
    for name in arguments.studies:
        if name in SIZES:
            study = Generated(SIZES[name], arguments.timeout)
        else:
            study = TaskEval(*arguments.taskeval, COPIES[name], arguments.timeout)
        figures = figures_of(study, arguments.folder / name)
        show(arguments.folder / name, figures, measured.get(name.removesuffix("-x10"), {}))
        measured[name] = figures


if __name__ == "__main__":
    main()
