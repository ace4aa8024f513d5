"""What the workers do for extraction."""

from collections.abc import Iterator, Sequence

from ingest.extraction.answer import extract_code
from ingest.problems.problem import Problem


def extract_each(replies: Sequence[tuple[str, Problem]]) -> Iterator[str | None]:
    for reply, problem in replies:
        try:
            code = extract_code(reply, problem)
        except (RecursionError, MemoryError):  # Python's parser raises either on absurd nesting.
            code = None
        yield code
