"""The writer's own time and memory on a large experiment whose replies are already stored.

    python -m benchmarks.writer [--problems N]

The paper's design: 500 problems make 54,000 programs, and 5,000 ten times that. Prompts and replies
have about 1.5 KB each. The replies are written straight into the warehouse, and none is graded.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import duckdb
import pyarrow

from benchmarks.meter import measure
from ingest.experiment.plan import Plan
from ingest.inputs import load_inputs
from ingest.providers.base import Reply
from ingest.study.loading import load_study
from tests.support.server import model_sections
from tests.support.studies import adding_problem, write_jsonl
from warehouse.draft import STATUS_FILE
from warehouse.schema import FILE_NAME, migrate

PROSE = " Mind that each of the numbers may be negative, or zero, or very large." * 18
INSERT = """
    insert into raw.replies by name
    select
        reply_id, 'seeded' as run_id, timestamp '2025-01-01' as received_at, '{}' as request,
        0 as sample, 5.0 as seconds, 'stop' as finish_reason, 400 as input_tokens,
        400 as output_tokens, 0 as charged_usd,
        coalesce(response, repeat('def add(x):\n    return x  # ' || reply_id || '\n', 28)) response
    from seeds
"""


def seed(folder: Path, n_problems: int) -> None:
    problems = (
        each | {"prompt": each["prompt"].replace("number.", f"number.{PROSE}")}
        for each in map(adding_problem, range(n_problems))
    )
    write_jsonl(folder / "problems.jsonl", (each | {"canonical_solution": ""} for each in problems))
    models = model_sections("http://127.0.0.1:1/v1", names=("a", "b", "c"))  # It is never called.
    (folder / "study.toml").write_text(f'[problems]\nsource = "problems.jsonl"\n[design]\n{models}')
    study = load_study(folder)
    with duckdb.connect(folder / FILE_NAME) as db:
        migrate(db)
        plan = Plan(study, load_inputs(study).problems.values(), db)
        responses = {}
        for key in plan.slots:
            for request in plan.missing(key, study.settings.rephraser):
                text = responses[request.reply_id] = f"Task {request.reply_id}.{PROSE}"
                plan.replies.add(request.reply_id, Reply({}, text, "stop"), None)
            for coder in study.settings.models:
                responses |= dict.fromkeys(each.reply_id for each in plan.missing(key, coder))
        plan.save(db)
        seeds = pyarrow.table({"reply_id": list(responses), "response": list(responses.values())})
        db.register("seeds", seeds)
        db.execute(INSERT)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=500)
    n_problems = parser.parse_args().problems
    with tempfile.TemporaryDirectory() as name:
        seed(folder := Path(name), n_problems)
        for command, *options in (
            ["plan"],
            ["run", "--until", "generate"],
            ["export", "-o", folder / "all.parquet"],
        ):
            call = [sys.executable, "-m", "promptcause", command, folder, *options]
            whole, stages = measure(call, folder / STATUS_FILE)
            parts = {f"  {key}": each for key, each in stages.items() if command == "run"}
            for title, used in {command: whole, **parts}.items():
                print(
                    f"{title:26}{used.seconds:7.1f} s{used.cpu_seconds:7.1f} CPU-s"
                    f"{used.megabytes:7.0f} MB"
                )


if __name__ == "__main__":
    main()
