"""Turning a study's imports into samples, or into one message about the first bad row."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ingest.imports.cells import (
    NUMBER_FIX,
    BadCellError,
    NumberColumn,
    as_name,
    as_text,
    level_name,
)
from ingest.imports.files import column_key, read_rows
from ingest.problems.loading import ProblemSet
from ingest.rows import Prompt, Sample
from ingest.study.factors import Factor, Wording
from ingest.study.settings import Import, Settings
from ingest.study.suggestions import suggest
from warehouse.dictionary import built_in_marks
from warehouse.errors import UserError

Value = TypeVar("Value")


@dataclass
class Imported:
    samples: list[Sample] = field(default_factory=list)
    factors: dict[str, Factor] = field(default_factory=dict)
    columns: dict[str, dict[str, str | None]] = field(default_factory=dict)
    """The rows of raw.imported_columns, by name."""


def load_imports(settings: Settings, problems: ProblemSet | None) -> Imported:
    imported = Imported()
    places: dict[tuple[str, str, int], str] = {}
    seen: Counter[tuple[str, str]] = Counter()
    designed_models = {model.name for model in settings.models}
    _refuse_repeated_files(settings.imports)
    for source in settings.imports:
        for name, reference in source.factors.items():
            imported.factors.setdefault(name, Factor(name, "imported", level_name(reference), {}))
        for place, sample in _Reader(source, seen).samples():
            _check_sample(sample, place, places, problems, designed_models)
            if problems is None or sample.prompt.problem_id in problems.chosen:
                imported.samples.append(sample)
            for name, level in sample.prompt.levels.items():
                imported.factors[name].levels.setdefault(level, Wording())
    for source in settings.imports:
        _check_references(source, imported.factors)
        imported.columns |= dict(_describe_columns(source, imported.samples))
    return imported


class _Reader:
    def __init__(self, source: Import, seen: Counter[tuple[str, str]]) -> None:
        self._source = source
        self._seen = seen
        self._numbers = {name: _column_for(name) for name in [*source.metrics, *source.features]}
        self._place = str(source.path)
        self._row: dict[str, Any] = {}

    def samples(self) -> Iterator[tuple[str, Sample]]:
        rows = list(read_rows(self._source.path))
        columns = list(dict.fromkeys(name for _, row in rows for name in row))
        self._check_columns(columns)
        for self._place, self._row in rows:
            yield self._place, self._sample(columns)
        for name, column in self._numbers.items():
            if column.ambiguous:
                raise UserError(
                    f"in the column `{name}`, the comma of {column.ambiguous!r} could mark "
                    "decimals or thousands.",
                    where=self._source.path,
                    fix=NUMBER_FIX,
                )

    def _check_columns(self, columns: list[str]) -> None:
        if not columns:
            raise UserError("this import has no rows.", where=self._place, fix="add some.")
        for name in ["problem_id", "model", *self._source.factors, *self._numbers]:
            if column_key(name) not in columns:
                raise UserError(
                    f"this import has no column `{name}`.",
                    where=f"{self._place}, column names",
                    fix="spell it alike in study.toml and in the file's first row; "
                    f"{suggest(name, [column[:40] for column in columns])}",
                )
        if "response" not in columns and not self._source.metrics:
            raise UserError(
                "this import has nothing to measure.",
                where=self._place,
                fix="give it a `response` column, or list its score columns under `metrics`.",
            )

    def _sample(self, columns: list[str]) -> Sample:
        problem_id, model = self._cell("problem_id", as_name), self._cell("model", as_name)
        # In an export of several sources, a row has no level of the other sources' factors.
        is_export = "is_combination" in columns
        factors = [f for f in self._source.factors if not is_export or self._row.get(column_key(f))]
        levels = {name: self._cell(name, as_name) for name in factors}
        is_combination = bool(self._cell("is_combination", NumberColumn().read))
        text = self._cell("prompt", as_text) or None
        prompt = Prompt.of(problem_id, levels, is_combination, text)
        earlier = self._seen[prompt.prompt_id, model]
        self._seen[prompt.prompt_id, model] += 1
        if text is None:  # With no text to share, each row is an observation of its own.
            prompt = Prompt.of(problem_id, levels, is_combination, None, stand_in=(model, earlier))

        number = self._cell("sample", _as_sample_number)
        response = self._cell("response", as_text)
        absence = "no_reply" if "response" in columns else "no_response"
        return Sample(
            prompt,
            model,
            earlier if number is None else number,
            response,
            missing_reason=absence if response is None else None,
            imported_values={name: self._cell(name, c.read) for name, c in self._numbers.items()},
        )

    def _cell(self, name: str, read: Callable[[object], Value]) -> Value:
        try:
            return read(self._row.get(column_key(name)))
        except BadCellError as error:
            raise UserError(
                f"the column `{name}` {error.what}.", where=self._place, fix=error.fix
            ) from error


def _column_for(name: str) -> NumberColumn:
    """A column that replaces a built-in metric must be on that metric's scale."""
    if (marks := built_in_marks().get(name)) is None:
        return NumberColumn()
    return NumberColumn(0, 1) if marks.get("unit") == "share" else NumberColumn(0)


def _as_sample_number(value: object) -> int | None:
    number = NumberColumn().read(value)
    if number is not None and not (number.is_integer() and abs(number) < 2**53):
        raise BadCellError("is not a whole number", "number the samples, or take the column out.")
    return None if number is None else int(number)


def _check_sample(
    sample: Sample,
    place: str,
    places: dict[tuple[str, str, int], str],
    problems: ProblemSet | None,
    designed_models: set[str],
) -> None:
    problem_id = sample.prompt.problem_id
    if problems is not None and problem_id not in problems.all_ids:
        raise UserError(
            f"the problem {problem_id!r} is not in [problems].",
            where=place,
            fix="spell ids as the problems do; " + suggest(problem_id, sorted(problems.all_ids)),
        )
    if problems is None and not sample.imported_values:
        raise UserError(
            "there are no tests to grade this response with.",
            where=place,
            fix="add [problems] to study.toml, or list the import's score columns under `metrics`.",
        )
    if sample.model in designed_models:
        raise UserError(
            f"the model {sample.model!r} is also in [[models]], and imported rows must not mix "
            "with randomised ones.",
            where=place,
            fix="give the model another `name` in study.toml; its replies are kept.",
        )
    key = (sample.prompt.prompt_id, sample.model, sample.sample)
    if key in places:
        raise UserError(
            f"sample {sample.sample} of this prompt and model is already at {places[key]}.",
            where=place,
            fix="take out the duplicate, or list the column that tells them apart under `factors`.",
        )
    places[key] = place


def _refuse_repeated_files(sources: list[Import]) -> None:
    for place, source in enumerate(sources):
        if any(source.path.samefile(earlier.path) for earlier in sources[:place]):
            raise UserError(
                "this file is imported twice, so its rows would count twice.",
                where=source.path,
                fix="keep one [[imports]] section for it, with all of its columns.",
            )


def _check_references(source: Import, factors: dict[str, Factor]) -> None:
    for factor in (factors[name] for name in source.factors):
        if factor.reference not in factor.levels:
            raise UserError(
                f"the reference level {factor.reference!r} never occurs.",
                where=f"{source.path}, column {factor.name}",
                fix=f"correct `factors` in study.toml; {suggest(factor.reference, factor.levels)}",
            )


def _describe_columns(
    source: Import, samples: list[Sample]
) -> Iterator[tuple[str, dict[str, str | None]]]:
    for name in source.features:
        yield name, {"name": name, "kind": "feature"}
    for name in source.metrics:
        values = {(sample.imported_values or {}).get(name) for sample in samples}
        direction = "lower" if name in source.lower_is_better else "higher"
        unit = "share" if values <= {0.0, 1.0, None} else None
        yield name, {"name": name, "kind": "metric", "good_direction": direction, "unit": unit}
