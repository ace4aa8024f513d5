"""The pieces that keep a large study out of memory."""

import duckdb
import pytest

from warehouse import spool
from warehouse.keys import key_of, numbered_keys
from warehouse.spool import Spool
from warehouse.tables import insert, stream


@pytest.mark.parametrize("length", [0, 499, 500, 1001])
def test_a_spool_gives_its_items_back_to_two_readers_at_once(length, monkeypatch):
    monkeypatch.setattr(spool, "_BYTES_KEPT_IN_MEMORY", 10)
    items = [(number, "é\ud800" * (number % 7)) for number in range(length)]
    spooled = Spool(items[:600])
    assert next(iter(spooled), None) == next(iter(items), None)
    for item in items[600:]:
        spooled.append(item)
    assert len(spooled) == length
    assert list(zip(spooled, spooled, strict=True)) == list(zip(items, items, strict=True))


def test_a_stream_outlasts_writes_to_the_table_that_it_reads():
    with duckdb.connect() as db:
        db.execute("create table numbers as from range(5000) as numbers(n)")
        seen = []
        for (number,) in stream(db, "from numbers"):
            seen.append(number)
            if number % 1000 == 0:
                insert(db, "numbers", [{"n": -1}])
    assert seen == list(range(5000))


def test_numbered_keys_are_the_keys_that_paid_replies_have():
    parts = (["m", None, {"top_p": 1.0, "seed": 0}], [{"role": "user", "content": 'é "0]'}])
    numbers = [0, 7, 2_000_000]
    assert numbered_keys(*parts, numbers=numbers) == [key_of(*parts, n) for n in numbers]
