"""Parsing each distinct prompt once."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import duckdb

from ingest.parsing import english
from ingest.prose import split_prose
from warehouse.keys import key_of
from warehouse.progress import Progress
from warehouse.tables import batches, insert

if TYPE_CHECKING:
    from spacy.tokens import Doc

VERSION = 1
"""Raise this when a change could give a stored prompt other tokens."""

_MISSING = """
    select distinct on (parse_id) parse_id, prompt
    from raw.prompts anti join raw.parses using (parse_id)
    where parse_id is not null
"""
# No sentence runs on past a blank line, a heading or the start of a list item.
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|\n[ \t]*(?:[-*•]|\d+[.)])[ \t]+|-{3,}|^#+ ", re.MULTILINE)
# spaCy needs about 10 kB of memory a character, so a longer paragraph is parsed in pieces.
_PIECE_OF_A_PARAGRAPH = re.compile(r"\S.{0,20000}(?=\s|$)|\S{1,20000}")


def parse_id(prompt: str) -> str:
    return key_of(VERSION, english.NAME, prompt)


def parse_missing(db: duckdb.DuckDBPyConnection, progress: Progress) -> None:
    missing = db.sql(_MISSING).fetchall()
    with progress.stage("Parsing prompts", len(missing)) as advance:
        for batch in batches(_parsed(missing) if missing else []):
            insert(db, "raw.parses", batch)
            advance(len(batch))


def _parsed(prompts: list[tuple[str, str]]) -> Iterator[dict[str, Any]]:
    import spacy

    parts = [split_prose(text, in_docstrings=True) for _, text in prompts]
    paragraphs = [
        [p for part in each if part.is_prose for p in _paragraphs(part.text)] for each in parts
    ]
    language = spacy.load(english.model_folder())
    documents = language.pipe((text for each in paragraphs for text in each), batch_size=32)
    for (key, _), its_parts, its_paragraphs in zip(prompts, parts, paragraphs, strict=True):
        yield {
            "parse_id": key,
            "tokens": _tokens([next(documents) for _ in its_paragraphs]),
            "verbatim": "".join(part.text for part in its_parts if not part.is_prose),
        }


def _paragraphs(prose: str) -> Iterator[str]:
    for paragraph in _PARAGRAPH_BREAK.split(prose):
        yield from _PIECE_OF_A_PARAGRAPH.findall(" ".join(paragraph.split()))


def _tokens(documents: list["Doc"]) -> list[dict[str, Any]]:
    tokens: list[dict[str, Any]] = []
    sentence = -1
    for document in documents:
        offset = len(tokens)
        for token in document:
            sentence += bool(token.is_sent_start)
            tokens.append(
                {
                    "text": token.text,
                    "lemma": token.lemma_,
                    "pos": token.pos_,
                    "tag": token.tag_,
                    "dependency": token.dep_,
                    "head": offset + token.head.i,
                    "sentence": sentence,
                    "entity": token.ent_type_ or None,
                    "starts_entity": token.ent_iob_ == "B",
                    "is_stop": token.is_stop,
                }
            )
    return tokens
