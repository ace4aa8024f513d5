"""Parsing each distinct text once: the prompts, and the originals that they are compared with."""

from contextlib import closing

import duckdb

from ingest.parsing import english
from ingest.parsing.norms import write_word_norms
from ingest.parsing.workers import parse_in_chunks
from warehouse.keys import key_of
from warehouse.progress import Progress
from warehouse.tables import insert

VERSION = 2
"""Raise this when a change could give a stored text other tokens."""

# The order is fixed, so that a study's texts always meet spaCy in the same batches.
_MISSING = """
    select parse_id, text
    from (
        select parse_id, prompt as text from raw.prompts
        union
        select original_parse_id, original from raw.prompts
    )
    anti join raw.parses using (parse_id)
    where parse_id is not null
    order by parse_id
"""


def parse_id(text: str) -> str:
    return key_of(VERSION, english.NAME, text)


def parse_missing(db: duckdb.DuckDBPyConnection, progress: Progress) -> None:
    missing = db.sql(_MISSING).fetchall()
    keys = (key for key, _ in missing)
    chunks = parse_in_chunks([text for _, text in missing])
    with progress.stage("Parsing prompts", len(missing)) as advance, closing(chunks):
        for parses in chunks:
            insert(db, "raw.parses", [{"parse_id": next(keys), **parse} for parse in parses])
            advance(len(parses))
    write_word_norms(db)
