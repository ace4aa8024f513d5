import duckdb
import pytest

from ingest.experiment import ledger
from ingest.experiment.replies import Replies, StoredReply
from ingest.providers.base import Reply
from ingest.study.model_settings import Model
from warehouse.schema import migrate
from warehouse.spare_room import restore_replies

MODEL = Model(provider="openai", model="m")


@pytest.mark.parametrize("fault", [duckdb.OutOfMemoryException, KeyboardInterrupt])
def test_a_commit_that_fails_loses_no_reply_and_no_charge(tmp_path, monkeypatch, fault):
    def fail(*_):
        raise fault

    monkeypatch.setattr(ledger, "insert", fail)
    with duckdb.connect(tmp_path / "draft.duckdb") as db:
        migrate(db)
        book = ledger.Ledger(db, "run", None, Replies(db, []))
        book.add_reply(MODEL, "key", 0, Reply({}, "paid for", "stop"), 0.25, 1.0)
        with pytest.raises(fault):
            book.flush()
        restore_replies(tmp_path, db)
        assert Replies(db, ["key"]).texts == {"key": "paid for"}
        assert ledger.spent_usd(db) == 0.25


def test_the_next_run_knows_a_reply_as_this_one_did(db):
    book = ledger.Ledger(db, "run", None, Replies(db, []))
    book.add_reply(MODEL, "text", 0, Reply({}, "", "stop", None, 1, 0), 0, 1.0)
    book.add_reply(MODEL, "none", 1, Reply({}, None, None), 0, None)
    book.flush()
    expected = {
        "text": StoredReply("stop", True, 1, 0, 1.0),
        "none": StoredReply(None, False, None, None, None),
    }
    assert Replies(db, []) == book.replies == expected
