"""The measuring jobs in a form that can travel: languages by name, and rules by their content."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ingest.languages.base import Language
from ingest.languages.registry import LANGUAGES
from ingest.measuring.jobs import Columns, Job, check_security


def in_language(job: Job, language: str, inputs: Sequence[Any]) -> Iterator[Columns]:
    return job(LANGUAGES[language], inputs)


def check_against(
    rules: Sequence[tuple[str, bytes]], language: Language, codes: Sequence[str]
) -> Iterator[Columns]:
    """Each rule file comes as its suffix and its content."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{place}{suffix}") for place, (suffix, _) in enumerate(rules)]
        for path, (_, content) in zip(paths, rules, strict=True):
            path.write_bytes(content)
        yield from check_security(paths, language, codes)
