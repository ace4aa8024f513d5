"""Parsing each distinct text once: the prompts, and the originals that they are compared with."""

import duckdb

from ingest.parsing import english
from ingest.parsing.jobs import parse_each
from ingest.parsing.norms import write_word_norms
from ingest.workers.backlog import backlog, chunks
from ingest.workers.pool import Workers
from ingest.workers.process import Task, stopped
from warehouse.keys import key_of
from warehouse.progress import Progress
from warehouse.tables import insert

VERSION = 2
"""Raise this when a change could give a stored text other tokens."""

_CHARACTERS_IN_A_CHUNK = 25_000
"""About a second of work, so that a kill loses little."""
_TEXTS_FOR_A_WORKER = 200
"""A worker takes about as long to load spaCy as to parse this many."""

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


def parse_missing(db: duckdb.DuckDBPyConnection, workers: Workers, progress: Progress) -> None:
    missing = backlog(db, _MISSING)
    with progress.stage("Parsing prompts", len(missing)) as advance:
        if missing:
            english.model_folder()  # Fetched here once, instead of by every worker.
        tasks = (
            ([key for key, _ in rows], Task(parse_each, [[text for _, text in rows]]))
            for rows in chunks(missing, _CHARACTERS_IN_A_CHUNK, lambda row: len(row[1]))
        )
        for keys, (parses,) in workers.run(tasks, max(1, len(missing) // _TEXTS_FOR_A_WORKER)):
            if parses is None:  # A prompt cannot do without its parse.
                raise stopped("the parser of prompts crashed")
            rows = [{"parse_id": key, **parse} for key, parse in zip(keys, parses, strict=True)]
            insert(db, "raw.parses", rows)
            advance(len(rows))
    write_word_norms(db)
