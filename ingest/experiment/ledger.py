"""The record of paid work: replies are committed as they arrive, and spending keeps to the cap."""

import asyncio
import datetime
import functools
import json
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import duckdb

from ingest.experiment.replies import Replies
from ingest.providers.base import Reply, price_of
from ingest.study.model_settings import Model
from warehouse.errors import DiskFullError, StoppedError, explaining_a_full_disk
from warehouse.spare_room import SpareRoom
from warehouse.tables import insert, schema_of, transaction

_SPENT = """
    select coalesce(sum(usd), 0) from (
        select charged_usd as usd from raw.replies
        union all select usd from raw.reservations
        union all select unnest(requests).usd from raw.batches
        anti join raw.settled_batches using (batch_id)
    )
"""


class Reservation(NamedTuple):
    reservation_id: str
    usd: float


def spent_usd(db: duckdb.DuckDBPyConnection) -> float:
    """Return what the budget counts: every reply, and the most that unanswered requests cost."""
    return float(db.sql(_SPENT).fetchall()[0][0])


class Ledger:
    def __init__(
        self,
        db: duckdb.DuckDBPyConnection,
        run_id: str,
        max_usd: float | None,
        replies: Replies,
    ) -> None:
        self.db = db
        self.replies = replies
        self.spent_usd = spent_usd(db)
        self._run_id = run_id
        self._schema_of = functools.cache(functools.partial(schema_of, db))
        self._max_usd = float("inf") if max_usd is None else max_usd
        self._in_flight: dict[str, float] = {}
        self._turn = asyncio.Lock()
        self._settled = asyncio.Event()
        self._new_rows: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
        self._released: list[str] = []
        self._next_commit: asyncio.Task[None] | None = None
        self._spare_room = SpareRoom.beside(db)
        self._full_disk: DiskFullError | None = None

    @property
    def room_usd(self) -> float:
        return self._max_usd - self.spent_usd - sum(self._in_flight.values())

    async def reserve(self, usd: float) -> Reservation:
        """Set aside the most that a request can cost. Commit before sending it."""
        reservation = Reservation(uuid.uuid4().hex if usd else "", usd)
        if not usd:
            return reservation
        async with self._turn:
            while usd > self.room_usd:
                if not self._in_flight:
                    raise self.cap_reached(usd)
                # Requests in flight usually cost far less than was set aside for them.
                self._settled.clear()
                await self._settled.wait()
            self._in_flight[reservation.reservation_id] = usd
        self.add("raw.reservations", {**reservation._asdict(), "run_id": self._run_id})
        return reservation

    def settle(self, reservation: Reservation, *, may_be_billed: bool = False) -> None:
        """End a reservation. If we cannot know what was billed, all of it stays spent."""
        if self._in_flight.pop(reservation.reservation_id, None) is not None:
            self._settled.set()
            if may_be_billed:
                self.spent_usd += reservation.usd
            else:
                self._released.append(reservation.reservation_id)

    def add_reply(
        self,
        model: Model,
        reply_id: str,
        sample: int,
        reply: Reply,
        most_usd: float,
        seconds: float | None,
    ) -> None:
        cost = price_of(model, reply.input_tokens, reply.output_tokens)
        charged = most_usd if cost is None else cost
        self.spent_usd += charged
        row = reply._asdict() | {
            "reply_id": reply_id,
            "run_id": self._run_id,
            "received_at": now(),
            "request": json.dumps(reply.request),
            "sample": sample,
            "seconds": seconds,
            "charged_usd": charged,
        }
        self.replies.add(reply_id, reply, seconds)
        self.add("raw.replies", row)

    def add_possible_charge(self, usd: float) -> None:
        """Count a request of a batch as spent, though its reply never reached us."""
        self.spent_usd += usd
        row = {"reservation_id": uuid.uuid4().hex, "run_id": self._run_id, "usd": usd}
        self.add("raw.reservations", row)

    def has_open_batches(self) -> bool:
        query = "select 1 from raw.batches anti join raw.settled_batches using (batch_id)"
        return bool(self.db.sql(query).fetchall())

    def add_failure(self, problem_id: str) -> None:
        row = {"failure_id": uuid.uuid4().hex, "run_id": self._run_id, "problem_id": problem_id}
        self.add("raw.failures", row)

    def failures_by_problem(self) -> dict[str, int]:
        query = "select problem_id, count(distinct run_id) from raw.failures group by problem_id"
        return dict(self.db.sql(query).fetchall())

    def add(self, table: str, row: dict[str, Any]) -> None:
        self._new_rows[table].append(row)

    async def commit(self) -> None:
        """Return once all that was added is on disk. Those who call together share one commit."""
        if self._next_commit is None:
            self._next_commit = asyncio.create_task(self._commit_soon())
        await asyncio.shield(self._next_commit)

    def flush(self) -> None:
        """Commit, or else keep the replies in the spare room and raise. A full disk stays full."""
        rows, self._new_rows = self._new_rows, defaultdict(list)
        released, self._released = self._released, []
        try:
            if not self._full_disk:
                with self.minding_the_disk():
                    self._write(rows, released)
            if self._full_disk:
                raise self._full_disk
        except BaseException:
            if self._spare_room:
                self._spare_room.keep(rows["raw.replies"], released)
            raise

    @contextmanager
    def minding_the_disk(self) -> Iterator[None]:
        """Hold back a full disk's error until the next commit, which comes before any request."""
        try:
            with explaining_a_full_disk(self._spare_room and self._spare_room.folder.parent):
                yield
        except DiskFullError as error:
            self._full_disk = error

    def cap_reached(self, most_usd: float) -> StoppedError:
        return StoppedError(
            f"the spending cap was reached: ${self.spent_usd:.4f} of ${self._max_usd:g} is spent, "
            f"and what comes next could cost up to ${most_usd:.4f}.",
            where="study.toml, key budget.max_usd",
            fix="raise the cap and run again; every reply so far is kept. `promptcause plan` "
            "estimates what the rest will cost.",
        )

    def _write(self, rows: dict[str, list[dict[str, Any]]], released: list[str]) -> None:
        with transaction(self.db):
            for table, its_rows in rows.items():
                insert(self.db, table, its_rows, self._schema_of(table))
            if released:
                keys = ", ".join(f"'{key}'" for key in released)
                self.db.execute(f"delete from raw.reservations where reservation_id in ({keys})")

    async def _commit_soon(self) -> None:
        await asyncio.sleep(0)
        self._next_commit = None
        self.flush()


def now() -> datetime.datetime:
    return datetime.datetime.now(datetime.UTC).replace(tzinfo=None)
