"""promptfoo: the results of `promptfoo eval -o`, as JSON (versions 2 and 3) or JSON Lines."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ingest.imports.formats.base import Format, problem_id_of, scored_table
from ingest.imports.messages import unpacked
from ingest.imports.table import Row, Table, cells_of, refuse_repeats
from ingest.study.record_files import Record
from warehouse.errors import UserError
from warehouse.keys import key_of

_FAILED_ASSERTION, _ERROR = 1, 2
_LONGEST_LABEL = 48


def _results_in(record: Mapping[str, Any]) -> list[Any] | None:
    summary = record["results"] if isinstance(record.get("results"), dict) else record
    has_results = isinstance(summary.get("results"), list) and "version" in summary
    return summary["results"] if has_results else None


def _is_result(record: Mapping[str, Any]) -> bool:
    prompt = record.get("prompt")
    return isinstance(prompt, dict) and "raw" in prompt and "success" in record


def _read(path: Path, records: Sequence[Record]) -> Table:
    results = [(place, record) for place, record in records if _is_result(record)] or [
        (f"{path}, result {number}", result)
        for _, record in records
        for number, result in enumerate(_results_in(record) or [], 1)
    ]
    if _is_result(records[0][1]) and len(results) < len(records):
        raise ValueError("not every line is a result")
    # Results are saved as they arrive, and the first prompt of the configuration is the reference.
    results.sort(key=lambda each: (each[1].get("promptIdx", 0), each[1].get("testIdx", 0)))
    refuse_repeats(
        (place, (result["testIdx"], result["promptIdx"]))
        for place, result in results
        if "testIdx" in result and "promptIdx" in result
    )
    rows = [Row(place, cells_of(_cells(result)), _label(result)) for place, result in results]
    _refuse_namesakes(rows)
    named = [name for _, result in results for name in result.get("namedScores") or {}]
    table = scored_table(rows, ["success", "score", *named, "output_tokens", "cost_usd"])
    table.factors = ["prompt_label"]
    if count := sum(_lacks_assertions(result) for _, result in results):
        table.notes.append(f"{count:,} of its results had no assertion, and so have no score.")
    return table


def _cells(result: Mapping[str, Any]) -> dict[str, Any]:
    response, test = result.get("response") or {}, result.get("testCase") or {}
    provider, prompt = result.get("provider") or {}, result["prompt"]["raw"]
    output = None if response.get("error") else response.get("output")
    is_answered = output is not None and response.get("finishReason") != "content_filter"
    is_scored = is_answered and not _has_error(result) and not _lacks_assertions(result)
    scores = {"success": result["success"], "score": result.get("score")}
    scores |= result.get("namedScores") or {}
    # A reply from the cache is reported as free and instant, whatever its wording.
    is_fresh = is_answered and not response.get("cached")
    tokens = (response.get("tokenUsage") or {}).get("completion")
    variables = test.get("vars") or result.get("vars") or {}
    cells = {
        "vars": variables,
        "metadata": test.get("metadata"),
        "description": test.get("description"),
        "test_index": result.get("testIdx"),
        "prompt_index": result.get("promptIdx"),
        "latency_ms": result.get("latencyMs") if is_fresh else None,
        **{name: value if is_scored else None for name, value in scores.items()},
        "output_tokens": (tokens if is_fresh else tokens or None) if is_answered else None,
        "cost_usd": (result.get("cost") or None) if is_fresh else None,
        "problem_id": problem_id_of(variables) if variables else result.get("testIdx"),
        "model": provider.get("label") or provider.get("id"),
        "prompt_label": _label(result),
        "prompt": None if prompt == "[prompt stripped]" else unpacked(prompt),
        "finish_reason": response.get("finishReason"),
    }
    if output != "[output stripped]":
        is_text = output is None or isinstance(output, str)
        cells["response"] = output if is_text else json.dumps(output, ensure_ascii=False)
    return cells


def _has_error(result: Mapping[str, Any]) -> bool:
    """A failed assertion fills `error` too, and is the one kind that is the model's doing."""
    grading, reason = result.get("gradingResult"), result.get("failureReason")
    is_unexplained = result.get("error") and not grading and reason != _FAILED_ASSERTION
    return bool(reason == _ERROR or is_unexplained or _grader_failed(grading or {}))


def _grader_failed(grading: Mapping[str, Any]) -> bool:
    parts = filter(None, grading.get("componentResults") or [])
    return (grading.get("metadata") or {}).get("graderError") or any(map(_grader_failed, parts))


def _lacks_assertions(result: Mapping[str, Any]) -> bool:
    return (result.get("gradingResult") or {}).get("reason") == "No assertions"


def _label(result: Mapping[str, Any]) -> str:
    """Name a prompt alike in every file. One without a label of its own has its whole template."""
    label = str(result["prompt"].get("label") or result["prompt"].get("display") or "unlabelled")
    if len(label) <= _LONGEST_LABEL and "\n" not in label:
        return label
    return f"{' '.join(label.split())[: _LONGEST_LABEL - 10]}... {key_of(label)[:6]}"


def _refuse_namesakes(rows: Sequence[Row]) -> None:
    """Two providers that differ only in their settings have one id, and would pass for one."""
    indexes: dict[tuple[object, object], object] = {}
    for row in rows:
        model, label, index = (row.cells[k] for k in ("model", "prompt_label", "prompt_index"))
        if indexes.setdefault((model, label), index) != index:
            raise UserError(
                f"two providers are named {model!r}, or two prompts {label!r}.",
                where=row.place,
                fix="give each a `label` of its own in promptfoo's configuration, and run again.",
            )


RESULTS = Format(
    "promptfoo results", lambda record: _is_result(record) or _results_in(record) is not None, _read
)
