"""What the workers do. A job yields the columns of one row for each of its inputs, in order."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ingest.languages.base import Language
from ingest.measuring.security import scan
from ingest.measuring.style import count_style_changes
from ingest.measuring.syntax import count_syntax_errors

Columns = dict[str, Any]
Job = Callable[[Language, Sequence[Any]], Iterator[Columns]]


class Group(NamedTuple):
    """The samples of one prompt and model."""

    programs: Sequence[tuple[str, str]]
    """Each sample's code_id and code."""
    references: Sequence[str]


def check_syntax(language: Language, codes: Sequence[str]) -> Iterator[Columns]:
    for code in codes:
        yield {"n_errors": count_syntax_errors(code, language)}


def check_style(language: Language, codes: Sequence[str]) -> Iterator[Columns]:
    for code in codes:
        yield {"n_changes": count_style_changes(code, language)}


def check_security(
    rules: list[Path], language: Language, codes: Sequence[str]
) -> Iterator[Columns]:
    for findings in scan(codes, language.suffix, rules) if rules else [None] * len(codes):
        yield {"findings": findings}


def compare(language: Language, groups: Sequence[Group]) -> Iterator[Columns]:
    from ingest.measuring.similarity.samples import compare_samples  # sacrebleu is slow to import.

    for group in groups:
        ids = {code: code_id for code_id, code in group.programs}
        scores = compare_samples([code for _, code in group.programs], group.references, language)
        yield {
            "scores": [{"code_id": ids[code], **each._asdict()} for code, each in scores.items()]
        }
