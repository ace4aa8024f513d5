"""The stored replies as a plan needs to know them. Their texts stay in the warehouse."""

import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import duckdb
import pyarrow

from ingest.providers.base import Reply
from ingest.rows import Sample
from warehouse.spool import Spool
from warehouse.tables import batches, stream

_STORED = """
    select reply_id, finish_reason, response is not null, input_tokens, output_tokens, seconds
    from raw.replies
"""
_AWAITED = "select reply_id, response from raw.replies semi join awaited using (reply_id)"
_RESPONSES = "select response from wanted left join raw.replies using (reply_id) order by place"
_WANTED = pyarrow.schema([("place", pyarrow.int64()), ("reply_id", pyarrow.string())])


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
        super().__init__(
            (key, StoredReply(finish and sys.intern(finish), *rest))
            for key, finish, *rest in stream(db, _STORED)
        )
        self.texts: dict[str, str | None] = dict.fromkeys(awaited)
        if stored := [key for key in self.texts if key in self]:
            self.texts.update(stream(db, _AWAITED, awaited=pyarrow.table({"reply_id": stored})))

    def add(self, reply_id: str, reply: Reply, seconds: float | None) -> None:
        usage = (reply.input_tokens, reply.output_tokens, seconds)
        self[reply_id] = StoredReply(reply.finish_reason, reply.response is not None, *usage)
        if reply_id in self.texts:
            self.texts[reply_id] = reply.response


def with_responses(db: duckdb.DuckDBPyConnection, samples: Spool[Sample]) -> Iterator[Sample]:
    """Yield a plan's samples in their order, each with the text of its reply."""
    keys = ((place, each.reply_id) for place, each in enumerate(samples) if each.reply_id)
    wanted = pyarrow.Table.from_batches(
        (
            pyarrow.record_batch(list(zip(*some, strict=True)), schema=_WANTED)
            for some in batches(keys)
        ),
        _WANTED,
    )
    responses = stream(db, _RESPONSES, wanted=wanted)
    for sample in samples:
        if sample.reply_id:
            (response,) = next(responses)
            yield sample._replace(response=response if sample.missing_reason else response or "")
        else:
            yield sample
