"""What the workers do. A job yields the columns of one row for each of its inputs, in order.

It may run on another machine, so it gets its language by name, and rule files by their content.
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ingest.languages.registry import LANGUAGES
from ingest.measuring.security import scan
from ingest.measuring.style import count_style_changes
from ingest.measuring.syntax import count_syntax_errors

Columns = dict[str, Any]
Job = Callable[[str, Sequence[Any]], Iterator[Columns]]


class Group(NamedTuple):
    """The samples of one prompt and model."""

    programs: Sequence[tuple[str, str]]
    """Each sample's code_id and code."""
    references: Sequence[str]


def check_syntax(language: str, codes: Sequence[str]) -> Iterator[Columns]:
    for code in codes:
        yield {"n_errors": count_syntax_errors(code, LANGUAGES[language])}


def check_style(language: str, codes: Sequence[str]) -> Iterator[Columns]:
    for code in codes:
        yield {"n_changes": count_style_changes(code, LANGUAGES[language])}


def check_security(
    rules: Sequence[tuple[str, bytes]], language: str, codes: Sequence[str]
) -> Iterator[Columns]:
    """Each rule file comes as its suffix and its content."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{place}{suffix}") for place, (suffix, _) in enumerate(rules)]
        for path, (_, content) in zip(paths, rules, strict=True):
            path.write_bytes(content)
        suffix = LANGUAGES[language].suffix
        for findings in scan(codes, suffix, paths) if paths else [None] * len(codes):
            yield {"findings": findings}


def compare(language: str, groups: Sequence[Group]) -> Iterator[Columns]:
    from ingest.measuring.similarity.samples import compare_samples  # sacrebleu is slow to import.

    for group in groups:
        ids = {code: code_id for code_id, code in group.programs}
        codes = [code for _, code in group.programs]
        scores = compare_samples(codes, group.references, LANGUAGES[language])
        yield {
            "scores": [{"code_id": ids[code], **each._asdict()} for code, each in scores.items()]
        }
