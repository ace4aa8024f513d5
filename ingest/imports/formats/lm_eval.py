"""lm-evaluation-harness: the samples of `--log_samples`, and the summary beside them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ingest.imports.formats.base import Format, problem_id_of, scored_table
from ingest.imports.messages import unpacked
from ingest.imports.table import Row, Table, cells_of, refuse_repeats
from ingest.study.record_files import Record, read_record_file
from warehouse.errors import UserError

_NOT_SCORES = {
    *("doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"),
    *("doc_hash", "prompt_hash", "target_hash"),
    "bypass",  # Stands in for the scores of a run with --predict_only.
    "perplexity",  # For one sample this holds a log-likelihood, which runs the other way.
}


def _is_sample(record: Mapping[str, Any]) -> bool:
    return record.keys() >= {"doc_id", "doc", "resps"}


def _is_summary(record: Mapping[str, Any]) -> bool:
    return record.keys() >= {"results", "versions", "config"}


def _summaries(path: Path) -> list[Path]:
    """`samples_TASK_TIME.jsonl` has its summary in `results_TIME.json`."""
    time = path.name.partition(".jsonl")[0].rpartition("_")[2]
    summary = path.with_name(f"results_{time}.json")
    return [summary] if path.name.startswith("samples_") and summary.is_file() else []


def _read(path: Path, records: Sequence[Record]) -> Table:
    if _is_summary(records[0][1]):
        raise UserError(
            "this is a summary by lm-evaluation-harness: it has averages, but no sample's result.",
            where=path,
            fix="import a samples_*.jsonl file, which the harness writes with --log_samples.",
        )
    summaries = [each for file in _summaries(path) for _, each in read_record_file(file)]
    summary = summaries[0] if summaries else {}
    refuse_repeats((place, (each["doc_id"], each.get("filter"))) for place, each in records)

    # A task with several filters logs each reply once for each, with that filter's scores.
    has_filters = len({sample.get("filter") for _, sample in records}) > 1
    rows: dict[object, Row] = {}
    metric_of: dict[str, str] = {}
    for place, sample in records:
        cells = cells_of(_cells(sample, summary.get("model_name")))
        row = rows.setdefault(sample["doc_id"], Row(place, cells))
        for metric in sample.get("metrics", sample):
            if metric not in _NOT_SCORES:
                name = f"{metric},{sample['filter']}" if has_filters else metric
                metric_of[name] = metric
                row.cells.update(cells_of({name: sample[metric]}))

    table = scored_table(list(rows.values()), metric_of)
    task = path.name.removeprefix("samples_").rpartition("_")[0]
    is_higher_better = summary.get("higher_is_better", {}).get(task, {})
    table.lower_is_better = [n for n in metric_of if is_higher_better.get(metric_of[n]) is False]
    return table


def _cells(sample: Mapping[str, Any], model: str | None) -> dict[str, Any]:
    requests = sample["arguments"]  # Older versions list them, and newer ones number them.
    first = requests[0] if isinstance(requests, list) else list(requests["gen_args_0"].values())
    prompt = first[0][0] if isinstance(first[0], list) else first[0]
    cells = {
        "doc": sample["doc"],
        "doc_id": sample["doc_id"],
        "problem_id": problem_id_of(sample["doc"]),
        "model": model,
        "prompt": unpacked(prompt),
    }
    # Other requests ask for the likelihood of given answers, and have no reply.
    if len(first) > 1 and isinstance(first[1], dict):
        # A coding task's filter turns each reply into the whole program that was tested.
        programs = sample["filtered_resps"][0]
        cells["response"] = programs if isinstance(programs, list) else sample["resps"][0]
    return cells


SAMPLES = Format(
    "lm-evaluation-harness samples",
    lambda record: _is_sample(record) or _is_summary(record),
    _read,
    companions=_summaries,
)
