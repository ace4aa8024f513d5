"""EvalPlus: the samples that it is given, and its results in the old layout and the new."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from ingest.imports.formats.base import Format, scored_table
from ingest.imports.table import Row, Table
from ingest.study.record_files import Record

# A timeout is the program's own failure. There is no status where the extra tests were not run.
_PASSED = {"pass": True, "success": True, None: None}
_PASSED |= dict.fromkeys(["fail", "failed", "timeout", "timed out"], False)
_CODE_FIELDS = {"solution", "completion"}
# In a file with any other field, `solution` could as well be the reference.
_SAMPLE_FIELDS = {"task_id", *_CODE_FIELDS, "_identifier", "result", "passed"}


def _is_results(record: Mapping[str, Any]) -> bool:
    tasks = record.get("eval")
    first = next(iter(tasks.values()), None) if isinstance(tasks, dict) else None
    sample = first[0] if isinstance(first, list) and first else first
    return isinstance(sample, dict) and ("base_status" in sample or "base" in sample)


def _read_results(path: Path, records: Sequence[Record]) -> Table:
    rows = [
        Row(f"{path}, task {task_id}", {"problem_id": task_id, **_cells(sample)}, task_id)
        for _, record in records
        for task_id, task in record["eval"].items()
        for sample in (task if isinstance(task, list) else _old_samples(task))
    ]
    return scored_table(rows, ["base_pass", "plus_pass"])


def _old_samples(task: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for base, plus in zip_longest(task["base"], task.get("plus") or []):
        yield {"base_status": base[0], "plus_status": plus and plus[0]}


def _cells(sample: Mapping[str, Any]) -> dict[str, Any]:
    base, plus = _PASSED[sample["base_status"]], _PASSED[sample.get("plus_status")]
    code = {"response": sample["solution"]} if "solution" in sample else {}
    # As in EvalPlus's own figure, passing the extra tests counts only on top of the base ones.
    return {**code, "base_pass": base, "plus_pass": None if plus is None else base and plus}


def _is_sample(record: Mapping[str, Any]) -> bool:
    fields = record.keys()
    return "task_id" in fields and bool(fields & _CODE_FIELDS) and fields <= _SAMPLE_FIELDS


def _read_samples(path: Path, records: Sequence[Record]) -> Table:
    rows = [
        Row(place, {**each, "response": _code(each)}, str(each.get("task_id")))
        for place, each in records
    ]
    # human-eval's own results are its samples with `passed` added.
    return scored_table(rows, ["passed"])


def _code(sample: Mapping[str, Any]) -> object:
    return sample.get("solution", sample.get("completion"))


RESULTS = Format("EvalPlus results", _is_results, _read_results)
SAMPLES = Format("EvalPlus samples", _is_sample, _read_samples)
