"""Turning the rows of one import into samples, or into one message about the first bad cell."""

import functools
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from typing import Any, TypeVar

from ingest.imports.cells import (
    NUMBER_FIX,
    NumberColumn,
    as_name,
    as_prompt,
    as_sample_number,
    as_text,
)
from ingest.imports.sources import Source
from ingest.imports.table import PLAIN, Row, refuse_repeats
from ingest.rows import Prompt, Sample
from warehouse.dictionary import built_in_marks
from warehouse.errors import BadInputError, UserError
from warehouse.keys import key_of
from warehouse.spool import Spool

Value = TypeVar("Value")


class SampleReader:
    def __init__(self, source: Source, seen: Counter[tuple[str, str]]) -> None:
        """`seen` counts each prompt's and model's samples, across all of a study's imports."""
        self._source, self._seen, self._constants = source, seen, source.constants
        self._column = functools.cache(source.column)
        section = source.settings
        self._numbers = {name: self._number_column(name) for name in section.metrics}
        self._numbers |= {name: self._number_column(name) for name in section.features}
        self._stand_ins: dict[Hashable, Prompt] = {}
        self._numbered: Spool[tuple[str, Hashable]] = Spool()
        self._row = Row(str(section.path), {})

    def samples(self) -> Iterator[tuple[str, Sample]]:
        for row in self._source.table.rows:
            self._row = row
            model = self._cell("model", as_name)
            prompt = self._prompt(model)
            for index in range(self._count_samples()):
                yield row.place, self._sample(prompt, model, index)
        refuse_repeats(self._numbered)
        for name, column in self._numbers.items():
            if column.ambiguous:
                raise UserError(
                    f"in the column `{name}`, {column.ambiguous!r} could have a mark for "
                    "decimals or thousands.",
                    where=self._source.settings.path,
                    fix=NUMBER_FIX,
                )

    def _prompt(self, model: str) -> Prompt:
        problem_id, factors = self._cell("problem_id", as_name), self._source.settings.factors
        # In an export of several sources, a row has no level of the other sources' factors.
        levels = {
            name: self._cell(name, as_name)
            for name in factors
            if not self._source.is_export or self._value(name) not in (None, "")
        }
        is_combination = bool(self._cell("is_combination", NumberColumn().read))
        text = self._cell("prompt", as_prompt)
        prompt = _prompt_of(problem_id, tuple(levels.items()), is_combination, text)
        if prompt.prompt is not None:
            return prompt

        # With no text to share, a row is an observation of its own, unless its format knows more.
        observation = self._row.observation or self._row.place
        key = (prompt.prompt_id, model, observation)
        if (own := self._stand_ins.get(key)) is None:
            stand_in = (model, self._take_number(prompt, model))
            own = Prompt.of(problem_id, prompt.levels, is_combination, None, stand_in=stand_in)
            if self._row.observation or self._source.table.kind != PLAIN:  # More rows may share it.
                self._stand_ins[key] = own
        if self._value("sample") not in (None, ""):
            self._numbered.append((self._row.place, self._all_but_results()))
        return own

    def _all_but_results(self) -> str:
        results = {self._source.column(n) for n in ["response", *self._source.settings.metrics]}
        return key_of({k: str(v) for k, v in self._row.cells.items() if k not in results})

    def _count_samples(self) -> int:
        """A row may list several replies, and then one score for each, or one for them all."""
        lengths = {
            name: len(value)
            for name in ["response", "sample", *self._source.settings.metrics]
            if isinstance(value := self._value(name), list)
        }
        if len(set(lengths.values())) > 1:
            listing = ", ".join(f"`{name}` has {length}" for name, length in lengths.items())
            raise UserError(
                f"this row's lists differ in length: {listing}.",
                where=self._row.place,
                fix="give each list one item for each sample.",
            )
        return max([1, *lengths.values()])

    def _sample(self, prompt: Prompt, model: str, index: int) -> Sample:
        earlier = self._take_number(prompt, model)
        number = self._cell("sample", as_sample_number, index)
        response = self._cell("response", as_text, index)
        finish = self._value("finish_reason")
        missing = None
        if finish == "content_filter":
            missing = "filtered"
        elif response is None:
            missing = "no_reply" if self._should_have_reply() else "no_response"
        values = {
            name: self._cell(
                name, column.read, index if name in self._source.settings.metrics else None
            )
            for name, column in self._numbers.items()
        }
        return Sample(
            prompt,
            model,
            earlier if number is None else number,
            response,
            missing,
            imported_values=values,
            imported_finish_reason=as_text(finish) or None if isinstance(finish, str) else None,
        )

    def _should_have_reply(self) -> bool:
        """An export has a `response` column even for rows that came with scores alone."""
        had_none = self._source.is_export and self._value("ungraded_reason") == "no_response"
        return self._source.has("response") and not had_none

    def _take_number(self, prompt: Prompt, model: str) -> int:
        self._seen[prompt.prompt_id, model] += 1
        return self._seen[prompt.prompt_id, model] - 1

    def _value(self, name: str) -> Any:
        return self._constants.get(name) or self._row.cells.get(self._column(name))

    def _cell(self, name: str, read: Callable[[object], Value], index: int | None = None) -> Value:
        value = self._value(name)
        if index is not None and isinstance(value, list):
            value = value[index] if value else None
        try:
            return read(value)
        except BadInputError as error:
            column = self._source.settings.columns.get(name, name)
            raise UserError(
                f"the column `{column}` {error.what}.", where=self._row.place, fix=error.fix
            ) from error

    def _number_column(self, name: str) -> NumberColumn:
        """A column that replaces a built-in metric must be on that metric's scale."""
        marks = ",." if self._source.table.has_semicolons else ","
        if (built_in := built_in_marks().get(name)) is None:
            return NumberColumn(doubtful_marks=marks)
        if built_in.get("unit") == "share":
            return NumberColumn(0, 1, doubtful_marks="")
        return NumberColumn(0, doubtful_marks=marks)


@functools.lru_cache(maxsize=256)
def _prompt_of(
    problem_id: str, levels: tuple[tuple[str, str], ...], is_combination: bool, text: str | None
) -> Prompt:
    """The rows of one prompt tend to stand together."""
    return Prompt.of(problem_id, dict(levels), is_combination, text)
