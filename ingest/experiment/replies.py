"""The stored replies as a plan needs to know them. Their texts stay in the warehouse."""

import functools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import duckdb
import pyarrow

from ingest.providers.base import Reply
from ingest.rows import Sample
from warehouse.tables import batches, stream

# As a filter, the test for null is mostly answered from statistics, without reading any text.
_STORED = """
    select
        reply_id, finish_reason,
        reply_id not in (select reply_id from raw.replies where response is null),
        input_tokens, output_tokens, round(seconds, 3)
    from raw.replies
"""
_TEXTS = "select reply_id, response from raw.replies semi join wanted using (reply_id)"
_TEXTS_AT_ONCE = 20_000  # Each look scans the table's keys. One sorted join would hold every text.


class StoredReply(NamedTuple):
    finish_reason: str | None
    has_response: bool
    input_tokens: int | None
    output_tokens: int | None
    seconds: float | None


class Replies(dict[str, StoredReply]):
    """By `reply_id`."""

    def __init__(self, db: duckdb.DuckDBPyConnection, awaited: Iterable[str]) -> None:
        """Only the `awaited` replies' texts are kept, whether stored already or yet to arrive."""
        # A million replies have a few thousand distinct figures, and each is held once.
        shared = functools.lru_cache(maxsize=None, typed=True)(lambda value: value)
        super().__init__(
            (key, StoredReply._make(map(shared, rest))) for key, *rest in stream(db, _STORED)
        )
        self.texts: dict[str, str | None] = dict.fromkeys(awaited)
        self.texts |= _texts_of(db, [key for key in self.texts if key in self])

    def add(self, reply_id: str, reply: Reply, seconds: float | None) -> None:
        usage = (reply.input_tokens, reply.output_tokens, seconds)
        self[reply_id] = StoredReply(reply.finish_reason, reply.response is not None, *usage)
        if reply_id in self.texts:
            self.texts[reply_id] = reply.response


def with_responses(db: duckdb.DuckDBPyConnection, samples: Iterable[Sample]) -> Iterator[Sample]:
    """Yield a plan's samples in their order, each with the text of its reply."""
    for some in batches(samples, _TEXTS_AT_ONCE):
        texts = _texts_of(db, [sample.reply_id for sample in some if sample.reply_id])
        for sample in some:
            if sample.reply_id:
                text = texts.get(sample.reply_id)  # During generation, it may be yet to commit.
                yield sample._replace(response=text if sample.missing_reason else text or "")
            else:
                yield sample


def _texts_of(db: duckdb.DuckDBPyConnection, reply_ids: list[str]) -> dict[str, str | None]:
    if not reply_ids:
        return {}
    return dict(stream(db, _TEXTS, wanted=pyarrow.table({"reply_id": reply_ids})))
