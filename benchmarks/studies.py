"""The studies that `make bench` runs: generated experiments, and TaskEval at any multiple."""

import json
import random
import re
from itertools import cycle, islice
from pathlib import Path

import duckdb
import pyarrow
from pyarrow import parquet

from ingest.problems.records import read_records
from promptcause.workflows.init import STARTER
from tests.support.server import completion, model_sections, prompt_of

TESTS = 20
MODELS = ("small", "medium", "large")
_FUNCTIONS = [
    record for _, record in read_records(STARTER / "problems.jsonl") if "entry_point" in record
]
_SENTENCES = [
    sentence
    for record in _FUNCTIONS
    for sentence in re.findall(r"[A-Z][^.\n]+\.", record["prompt"].split('"""')[1])
]
_FAULTS = ("return None", "return undefined", "return eval('None' * 1)", "return )")


def renamed(text: str, function: str, copy: int) -> str:
    """A new name for the function makes a problem or a program new to every stage."""
    return re.sub(rf"(?<![.\w]){function}(?=\s*\()", f"{function}_{copy}", text) if copy else text


def copy_of(record: dict, copy: int) -> dict:
    function = record["entry_point"]
    texts = {key: renamed(record[key], function, copy) for key in ("prompt", "canonical_solution")}
    return {
        "task_id": record["task_id"] + f"-{copy}" * bool(copy),
        "entry_point": function + f"_{copy}" * bool(copy),
        "test": renamed(record["test"], function, copy),
        **texts,
    }


class Generated:
    """The paper's design (12 prompts, 3 models, 3 samples) on copies of the starter's functions.

    `answer` plays the models. A rephrasing gains or loses sentences. A program is the reference,
    more often with a fault when its prompt is short, and one in 2,000 never ends.
    """

    factor, level = "length", "long"

    def __init__(self, n_problems: int, timeout: float) -> None:
        self.timeout = timeout
        copies = (
            copy_of(record, 1 + place // len(_FUNCTIONS))
            for place, record in enumerate(islice(cycle(_FUNCTIONS), n_problems))
        )
        self._problems = {each["entry_point"]: each for each in copies}

    def write(self, folder: Path, url: str) -> str:
        """Write the study's data, and return the text of its study file."""
        with (folder / "problems.jsonl").open("w") as file:
            for record in self._problems.values():
                asserts = re.findall(r"(?m)^    assert .*\n", record["test"])
                test = "def check(candidate):\n" + "".join(islice(cycle(asserts), TESTS))
                print(json.dumps(record | {"test": test}), file=file)
        return (
            '[problems]\nsource = "problems.jsonl"\n[design]\nprompts_per_problem = 12\n'
            "samples = 3\n" + model_sections(url, names=MODELS)
        )

    def answer(self, body: dict):
        prompt = prompt_of(body)
        chance = random.Random(f"{body['model']} {body['seed']} {prompt}")
        if body["model"] == "rephraser":
            task, instructions = prompt.removeprefix("Task description:\n").split("\n\nRewrite")
            extra = 0 if "short" in instructions else 5 if "longer" in instructions else 2
            return completion(" ".join([*chance.sample(_SENTENCES, extra), task]))
        name = next(name for name in re.findall(r"def (\w+)", prompt) if name in self._problems)
        problem = self._problems[name]
        fault = ""
        if chance.random() < 0.0005:
            fault = "    while True:\n        pass\n"
        elif chance.random() < (0.5 if len(prompt) < len(problem["prompt"]) + 80 else 0.3):
            fault = f"    {chance.choice(_FAULTS)}\n"
        draft = f"    #Draft {chance.randrange(25)}\n"
        code = problem["prompt"] + draft + fault + problem["canonical_solution"]
        return completion(f"Here is a solution.\n\n```python\n{code}```\n\nIt handles each case.")


class TaskEval:
    """TaskEval's problems, prompts and replies, as many times over as asked."""

    factor, level = "detail", "level3"
    answer = None

    def __init__(self, problems: Path, samples: Path, copies: int, timeout: float) -> None:
        self.timeout = timeout
        self._records = {record["task_id"]: record for _, record in read_records(problems)}
        self._samples, self._copies = samples, copies

    def write(self, folder: Path, url: str) -> str:
        """Write the study's data, and return the text of its study file."""
        with (folder / "problems.jsonl").open("w") as file:
            for copy in range(self._copies):
                file.writelines(json.dumps(copy_of(r, copy)) + "\n" for r in self._records.values())
        table = duckdb.read_parquet(str(self._samples)).to_arrow_table()
        with parquet.ParquetWriter(folder / "samples.parquet", table.schema) as writer:
            for copy in range(self._copies):
                rows = [self._copy_of(row, copy) for row in table.to_pylist()]
                writer.write_table(pyarrow.Table.from_pylist(rows, table.schema))
        return (
            '[problems]\nsource = "problems.jsonl"\n[[imports]]\npath = "samples.parquet"\n'
            'factors = { detail = "original" }\nmetrics = ["published_pass"]\n'
        )

    def _copy_of(self, row: dict, copy: int) -> dict:
        function = self._records[row["problem_id"]]["entry_point"]
        texts = {key: renamed(row[key], function, copy) for key in ("prompt", "response")}
        texts["prompt"] = f"Task {copy}. " * bool(copy) + texts["prompt"]  # Most call no function.
        return row | texts | {"problem_id": row["problem_id"] + f"-{copy}" * bool(copy)}
