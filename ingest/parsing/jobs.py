"""What the workers do for parsing."""

from collections.abc import Iterator, Sequence

from ingest.parsing.parser import Parse, parse_texts


def parse_each(chunks: Sequence[Sequence[str]]) -> Iterator[list[Parse]]:
    """An input is a chunk of texts, since spaCy is faster on many at once."""
    return map(parse_texts, chunks)
