"""How long a what-if takes in a warm process, and whether stored prompts get their stored features.

python -m benchmarks.whatif_time WAREHOUSE [--prompts N]
"""

import argparse
import statistics
import time
from pathlib import Path

from promptcause.workflows.whatif import Question, ask, list_choices, original_prompt
from warehouse.reading import find_warehouse, read

_REPEATS = 5


def report(name, warehouse, questions):
    ask(warehouse, questions[0])
    walls, cpus = [], []
    for question in questions[1:]:
        wall, cpu = time.perf_counter(), time.process_time()
        ask(warehouse, question)
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    wall, cpu = (1000 * statistics.median(each) for each in (walls, cpus))
    print(f"{name}: {wall:.0f} ms, {cpu:.0f} ms of CPU (medians of {len(walls)})")


def count_exact(warehouse, n_prompts):
    with read(warehouse) as db:
        query = "from marts.prompts join marts.prompt_features using (prompt_id)"
        rows = db.sql(f"{query} order by prompt_id limit {n_prompts}").to_arrow_table().to_pylist()
    exact = 0
    for row in rows:
        answer = ask(warehouse, Question(prompt=row["prompt"], problem_id=row["problem_id"]))
        exact += all(feature.value == row[feature.name] for feature in answer.features)
    print(f"stored prompts whose {len(answer.features)} features match: {exact} of {len(rows)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("warehouse", type=Path)
    parser.add_argument("--prompts", type=int, default=10, help="how many stored ones to paste")
    arguments = parser.parse_args()
    warehouse = find_warehouse(arguments.warehouse)
    choices = list_choices(warehouse)
    levels = {factor: names[-1] for factor, names in choices.factors.items()}
    report("a level of every factor", warehouse, [Question(levels)] * (_REPEATS + 1))
    shift = Question(shifts={choices.features[0].name: choices.features[0].reach / 2})
    report("a shift", warehouse, [shift] * (_REPEATS + 1))
    prompts = [
        Question(prompt=f"Take care. {original_prompt(warehouse, problem)}", problem_id=problem)
        for problem in choices.problems[: _REPEATS + 1]
    ]
    report("a new prompt", warehouse, prompts)
    count_exact(warehouse, arguments.prompts)


if __name__ == "__main__":
    main()
