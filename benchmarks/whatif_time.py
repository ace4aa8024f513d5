"""How long a what-if takes in a warm process, as in the dashboard.

python -m benchmarks.whatif_time WAREHOUSE
"""

import argparse
import statistics
from pathlib import Path

from benchmarks.stopwatch import timed
from promptcause.workflows.whatif import Question, ask, list_choices, original_prompt
from warehouse.reading import find_warehouse

_REPEATS = 5


def report(name, warehouse, questions):
    ask(warehouse, questions[0])
    times = [timed(ask, warehouse, question)[1] for question in questions[1:]]
    wall, cpu = (1000 * statistics.median(each) for each in zip(*times, strict=True))
    print(f"{name}: {wall:.0f} ms, {cpu:.0f} ms of CPU (medians of {len(times)})")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("warehouse", type=Path)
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


if __name__ == "__main__":
    main()
