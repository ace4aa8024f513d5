"""Writing the raw tables that describe the study as it now is."""

import itertools
from collections.abc import Iterable, Iterator, Mapping

import duckdb

from ingest.experiment.replies import with_responses
from ingest.extraction.stage import extraction_id
from ingest.grading.previews import preview_rows
from ingest.grading.stage import Standing
from ingest.inputs import Inputs
from ingest.measuring.contexts import Contexts
from ingest.parsing.columns import parse_columns
from ingest.problems.problem import Problem
from ingest.rows import Prompt, Sample
from warehouse.progress import Advance
from warehouse.tables import Row, batches, insert, transaction

TABLES = tuple(
    f"raw.{name}"
    for name in ("problems", "tests", "factors", "imported_columns", "prompts", "samples")
)
_ROWS_AT_ONCE = 5000


def write_snapshot(
    db: duckdb.DuckDBPyConnection,
    inputs: Inputs,
    standings: Mapping[str, Standing],
    prompts: Iterable[Prompt],
    samples: Iterable[Sample],
    *,
    may_be_ungraded: bool,
    advance: Advance = lambda count=1, note="": None,
) -> None:
    """Replace the tables all at once, with the design's rows followed by the imported ones."""
    problems = inputs.problems
    prompt_ids: set[str] = set()

    def store_new(some: Iterable[Prompt]) -> None:
        new = {each.prompt_id: each for each in some if each.prompt_id not in prompt_ids}
        prompt_ids.update(new)
        insert(db, "raw.prompts", [_prompt_row(each, problems) for each in new.values()])

    tables: dict[str, Iterable[Row]] = {
        "raw.problems": _problem_rows(inputs, standings),
        "raw.tests": preview_rows(standing.problem for standing in standings.values()),
        "raw.factors": _factor_rows(inputs),
        "raw.imported_columns": inputs.imported.columns.values(),
    }
    with transaction(db):
        for table in TABLES:
            db.execute(f"delete from {table}")
        for table, rows in tables.items():
            for batch in batches(rows, _ROWS_AT_ONCE):
                insert(db, table, batch)
        for some_prompts in batches(prompts, _ROWS_AT_ONCE):
            store_new(some_prompts)
        all_samples = itertools.chain(with_responses(db, samples), inputs.imported.samples)
        for some in batches(all_samples, _ROWS_AT_ONCE):
            store_new(sample.prompt for sample in some)
            insert(db, "raw.samples", [_sample_row(s, problems, may_be_ungraded) for s in some])
            advance(len(some))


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
    only_imported = inputs.imported.problem_ids - inputs.problems.keys()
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


def _sample_row(sample: Sample, problems: Mapping[str, Problem], may_be_ungraded: bool) -> Row:
    row = sample._asdict()
    problem = problems.get(sample.prompt.problem_id)
    if problem and sample.response is not None and not sample.missing_reason:
        row["extraction_id"] = extraction_id(problem, sample.response)
    row["program_id"], row["prompt_id"] = sample.program_id, sample.prompt.prompt_id
    row["may_be_ungraded"] = may_be_ungraded
    return row
