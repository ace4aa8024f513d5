"""Each [[imports]] section with its file: which column or constant gives each of our names."""

import filecmp
import functools
from collections.abc import Sequence
from dataclasses import dataclass

from ingest.imports.cells import level_name
from ingest.imports.files import read_table
from ingest.imports.table import Row, Table, column_key
from ingest.study.factors import designed_factors
from ingest.study.loading import STUDY_FILE
from ingest.study.rules import check_rules
from ingest.study.settings import Import, Settings
from ingest.study.suggestions import suggest
from warehouse.errors import BadInputError, UserError

_OUR_COLUMNS = ("problem_id", "model", "prompt", "response", "sample", "finish_reason")


@dataclass(frozen=True)
class Source:
    settings: Import
    """As the study file has it, completed with what the file's format implies."""
    table: Table

    @functools.cached_property
    def constants(self) -> dict[str, str]:
        model = {"model": self.settings.model} if self.settings.model else {}
        return {**self.settings.levels, **model}

    def column(self, name: str) -> str:
        """Return the key of the file's column for one of our names."""
        if name in self.settings.columns:
            return column_key(self.settings.columns[name])
        is_task = name == "problem_id" and name not in self.table.columns
        return "task_id" if is_task and "task_id" in self.table.columns else column_key(name)

    @functools.cached_property
    def is_export(self) -> bool:
        return self.has("is_combination")

    def has(self, name: str) -> bool:
        return name in self.constants or self.column(name) in self.table.columns


def read_sources(settings: Settings) -> list[Source]:
    _refuse_repeated_files(settings.imports)
    # A factor's reference is the one that any import names, or else the first level given.
    references = {name: level for each in settings.imports for name, level in each.factors.items()}
    sources = []
    for section in settings.imports:
        table = read_table(section.path)
        if not table.rows:
            raise UserError("this import has no rows.", where=section.path, fix="add some.")
        source = Source(_completed(section, table, references), table)
        _check_mapping(source)
        _check_columns(source)
        _check_constants(source)
        sources.append(source)
    _check_names(settings, sources)
    return sources


def _completed(section: Import, table: Table, references: dict[str, str]) -> Import:
    first_levels = section.levels
    if not section.factors and not section.levels:
        first = next(iter(table.rows))
        first_levels = {name: first.cells[column_key(name)] for name in table.factors}
    implied = {name: references.setdefault(name, level) for name, level in first_levels.items()}
    metrics = section.metrics if "metrics" in section.model_fields_set else table.metrics
    lower = [name for name in metrics if section.columns.get(name, name) in table.lower_is_better]
    return section.model_copy(
        update={
            "factors": implied | section.factors,
            "metrics": metrics,
            "lower_is_better": [*section.lower_is_better, *lower],
        }
    )


def _check_mapping(source: Source) -> None:
    section = source.settings
    ours = [*_OUR_COLUMNS, *section.factors, *section.metrics, *section.features]
    for name, theirs in section.columns.items():
        if name not in ours:
            raise UserError(
                f"`{name}` is mapped to a column, but nothing uses it.",
                where=f"{STUDY_FILE}, `columns` of the import {section.path.name}",
                fix='write our name first, as in { response = "output" }, and list a new name '
                f"under `factors`, `metrics` or `features`; {suggest(name, ours)}",
            )
        if theirs and column_key(theirs) not in source.table.columns:
            raise _no_column(source, theirs, "correct it under `columns`")


def _check_columns(source: Source) -> None:
    section = source.settings
    if not source.has("problem_id"):
        fix = 'put the header first, or map one with columns = { problem_id = "its name" }'
        raise _no_column(source, "problem_id", fix)
    models = (row.cells.get(source.column("model")) for row in source.table.rows)
    if not section.model and all(model is None for model in models):
        raise _no_column(source, "model", 'add model = "its name" to the import, or map a column')
    for name in [*section.factors, *section.metrics, *section.features]:
        if not source.has(name):
            fix = f'map one with columns = {{ {name} = "its name" }}'
            if name in section.factors:
                fix += f', or give the whole file levels = {{ {name} = "its level" }}'
            raise _no_column(source, name, fix)
    if not source.has("response") and not section.metrics:
        raise UserError(
            "this import has nothing to measure.",
            where=section.path,
            fix="list its score columns under `metrics`, or map its replies with "
            f'columns = {{ response = "its name" }}; {_choices(source, "response")}',
        )


def _check_constants(source: Source) -> None:
    """A constant may rename what the file says, but must not merge what it tells apart."""
    for name, constant in source.constants.items():
        values = {_spelling(row, source.column(name)) for row in source.table.rows} - {""}
        if len(values) > 1:
            raise UserError(
                f"the whole file is given {name} = {constant!r}, but its column `{name}` has "
                f"several values, such as {' and '.join(map(repr, sorted(values)[:2]))}.",
                where=source.settings.path,
                fix=f'take the constant out, or ignore that with columns = {{ {name} = "" }}.',
            )


def _spelling(row: Row, column: str) -> str:
    value = row.cells.get(column)
    return "" if value is None else level_name(str(value).strip())


def _check_names(settings: Settings, sources: Sequence[Source]) -> None:
    """The names that a file brings must be as free as those that the study file lists."""
    completed = settings.model_copy(update={"imports": [source.settings for source in sources]})
    try:
        check_rules(completed, designed_factors(settings))
    except BadInputError as error:
        raise UserError(
            error.what,
            where=f"{STUDY_FILE}, key {error.key}",
            fix=f"{error.fix} To rename a file's own score, list the new name under `metrics`, "
            "and map it with `columns`.",
        ) from error


def _refuse_repeated_files(sections: Sequence[Import]) -> None:
    for place, section in enumerate(sections):
        for earlier in sections[:place]:
            is_alike = (section.model, section.levels) == (earlier.model, earlier.levels)
            if section.path.samefile(earlier.path) or (
                is_alike and filecmp.cmp(section.path, earlier.path, shallow=False)
            ):
                raise UserError(
                    f"this file is imported twice (first as {earlier.path.name}), so its rows "
                    "would count twice.",
                    where=section.path,
                    fix="keep one [[imports]] section for it, with all of its columns.",
                )


def _no_column(source: Source, name: str, fix: str) -> UserError:
    return UserError(
        f"this import, read as {source.table.kind}, has no column `{name}`.",
        where=f"{source.settings.path}, column names",
        fix=f"{fix}; {_choices(source, name)}",
    )


def _choices(source: Source, name: str) -> str:
    filled = {c for row in source.table.rows for c, cell in row.cells.items() if cell is not None}
    return suggest(name, [column[:40] for column in source.table.columns if column in filled])
