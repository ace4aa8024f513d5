"""A writer dies before each step that changes a file's name, which no timed kill could hit."""

import itertools
import pickle
import subprocess
import sys

from tests.support.studies import ROOT
from warehouse.draft import Draft
from warehouse.errors import DiskFullError, UserError

WRITER = """
import os, pathlib, sys
from warehouse.draft import Draft
folder, steps_left = pathlib.Path(sys.argv[1]), int(sys.argv[2])
def die_in_turn(event, _):
    global steps_left
    if event in ("os.rename", "shutil.copymode", "shutil.rmtree", "os.rmdir"):
        steps_left -= 1
        if steps_left < 0:
            os._exit(9)
sys.addaudithook(die_in_turn)
with Draft(folder) as draft:
    draft.db.execute("insert into raw.wordings values (?, 'p', null, '')", [sys.argv[2]])
    print(flush=True)
    draft.publish(lambda: draft.db.execute("create or replace table marts.t as from raw.wordings"))
"""


def test_a_death_at_any_step_of_creating_resuming_or_publishing_loses_no_commit(study):
    committed = []
    for steps in itertools.count():
        command = [sys.executable, "-c", WRITER, study.path, str(steps)]
        ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        assert ended.returncode in (0, 9), ended.stderr
        committed += [(str(steps),)] * bool(ended.stdout)
        if study.warehouse.exists() and (rows := study.rows("from raw.wordings order by all")):
            assert rows == study.rows("from marts.t order by all")
        if ended.returncode == 0:
            break
    assert len(committed) >= 3
    assert study.rows("select wording_id from marts.t order by all") == committed
    assert [path.name for path in study.path.iterdir()] == ["warehouse.duckdb"]


def test_the_spare_room_loses_only_a_record_that_was_cut_short(study):
    from warehouse.spare_room import FILE_NAME, SpareRoom

    row = {
        "run_id": "r",
        "received_at": "2020-01-01",
        "request": "{}",
        "sample": 0,
        "charged_usd": 0,
    }
    with Draft(study.path) as draft:
        room = SpareRoom.beside(draft.db)
        room.keep([row | {"reply_id": "whole"}], [])
        room.keep([row | {"reply_id": "torn"}], [])
    with (draft.folder / FILE_NAME).open("r+b") as file:
        file.seek(room._used - 20)
        file.write(bytes(20))
    with Draft(study.path) as draft:
        assert draft.db.sql("select reply_id from raw.replies").fetchall() == [("whole",)]
        SpareRoom.beside(draft.db).keep([row | {"reply_id": "late"}], [])
        draft.publish(lambda: None)
    assert study.rows("select reply_id from raw.replies order by all") == [("late",), ("whole",)]


def test_an_error_comes_back_whole_from_another_process():
    for error in (DiskFullError("here"), UserError("what", where="there", fix="this")):
        copy = pickle.loads(pickle.dumps(error))
        assert (type(copy), str(copy), copy.fix) == (type(error), str(error), error.fix)
