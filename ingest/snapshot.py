"""Writing the raw tables that describe the study as it now is."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import duckdb

from ingest.extraction.stage import extraction_id
from ingest.grading.previews import preview_rows
from ingest.grading.stage import Standing
from ingest.inputs import Inputs
from ingest.measuring.contexts import Contexts
from ingest.parsing.columns import parse_columns
from ingest.problems.problem import Problem
from ingest.rows import Prompt, Sample
from warehouse.tables import Row, batches, insert, transaction


def write_snapshot(
    db: duckdb.DuckDBPyConnection,
    inputs: Inputs,
    standings: Mapping[str, Standing],
    prompts: Sequence[Prompt],
    samples: Sequence[Sample],
    *,
    may_be_ungraded: bool,
) -> None:
    """Replace the tables all at once, with the design's rows followed by the imported ones."""
    samples = [*samples, *inputs.imported.samples]
    all_prompts = {p.prompt_id: p for p in [*prompts, *(sample.prompt for sample in samples)]}
    tables: dict[str, Iterator[Row]] = {
        "raw.problems": _problem_rows(inputs, standings),
        "raw.tests": preview_rows(standing.problem for standing in standings.values()),
        "raw.factors": _factor_rows(inputs),
        "raw.prompts": (_prompt_row(p, inputs.problems) for p in all_prompts.values()),
        "raw.samples": (
            _sample_row(sample, inputs.problems) | {"may_be_ungraded": may_be_ungraded}
            for sample in samples
        ),
        "raw.imported_columns": iter(inputs.imported.columns.values()),
    }
    with transaction(db):
        for table, rows in tables.items():
            db.execute(f"delete from {table}")
            for batch in batches(rows, size=20_000):
                insert(db, table, batch)


def _problem_rows(inputs: Inputs, standings: Mapping[str, Standing]) -> Iterator[Row]:
    contexts = Contexts(inputs.study.settings.metrics)
    for problem_id, problem in inputs.problems.items():
        yield {
            "problem_id": problem_id,
            "difficulty": problem.difficulty,
            "statement": problem.statement,
            "n_tests": len(standings[problem_id].problem.tests),
            **standings[problem_id]._asdict(),
            **contexts.of(problem),
        }
    only_imported = {s.prompt.problem_id for s in inputs.imported.samples} - inputs.problems.keys()
    for problem_id in sorted(only_imported):
        yield {"problem_id": problem_id, "n_tests": 0, "status": "no_tests"}


def _factor_rows(inputs: Inputs) -> Iterator[Row]:
    for factor in [*inputs.study.factors, *inputs.imported.factors.values()]:
        for level, wording in factor.levels.items():
            system = f"System: {wording.system}\n\n" if wording.system else ""
            yield {
                "factor": factor.name,
                "level": level,
                "kind": factor.kind,
                "wording": system + wording.text or None,
                "system": wording.system,
                "is_reference": level == factor.reference,
            }


def _prompt_row(prompt: Prompt, problems: Mapping[str, Problem]) -> Row:
    return prompt._asdict() | parse_columns(prompt.prompt, problems.get(prompt.problem_id))


def _sample_row(sample: Sample, problems: Mapping[str, Problem]) -> dict[str, Any]:
    row: dict[str, Any] = sample._asdict()
    problem = problems.get(sample.prompt.problem_id)
    if problem and sample.response is not None and not sample.missing_reason:
        row["extraction_id"] = extraction_id(problem, sample.response)
    return row | {"program_id": sample.program_id, "prompt_id": sample.prompt.prompt_id}
