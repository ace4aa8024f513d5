"""Spreading the parsing over the cores, when there is enough of it to repay their start."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from ingest.grading.pool import usable_cores
from ingest.parsing import english
from ingest.parsing.parser import Parse, parse_texts
from warehouse.errors import StoppedError

_CHARACTERS_IN_A_CHUNK = 25_000
"""About a second of work, so that a kill loses little and Ctrl-C waits for little."""
_CHUNKS_FOR_A_WORKER = 4
"""A worker takes about as long to load spaCy as to parse this many chunks."""


def parse_in_chunks(texts: Sequence[str]) -> Generator[list[Parse], None, None]:
    """Yield the parses in the order of the texts."""
    chunks = list(_chunks(texts))
    n_workers = min(usable_cores(), len(chunks) // _CHUNKS_FOR_A_WORKER)
    if n_workers < 2:
        yield from map(parse_texts, chunks)
        return
    english.model_folder()  # Fetched here once, instead of by every worker.
    # A fork would inherit DuckDB's threads and the warehouse's locks.
    pool = ProcessPoolExecutor(n_workers, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        yield from pool.map(parse_texts, chunks)
    except BrokenProcessPool as error:
        raise StoppedError(
            "a process that was parsing prompts died, most likely for want of memory.",
            where="the stage that parses prompts",
            fix="run again with more memory or fewer cores; finished parses are kept.",
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _chunks(texts: Sequence[str]) -> Iterator[list[str]]:
    chunk: list[str] = []
    size = 0
    for text in texts:
        chunk.append(text)
        size += len(text)
        if size >= _CHARACTERS_IN_A_CHUNK:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_after_parent, daemon=True).start()


def _exit_after_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
