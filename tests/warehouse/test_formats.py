"""Every released format still opens, with its rows and with the replies that were paid for.

A release that adds a migration adds its key here, and a folder to `formats`. Nothing in either is
ever changed: if a test fails, it is users' warehouses that have broken.
"""

import shutil
from pathlib import Path

import duckdb
import pytest

from ingest.experiment.plan import Plan
from ingest.inputs import load_inputs
from ingest.study.loading import load_study
from warehouse.draft import Draft
from warehouse.keys import key_of
from warehouse.reading import read
from warehouse.schema import DRAFT_FOLDER, FILE_NAME, MIGRATIONS, format_of, migrate, tables_in

RELEASED = {
    "0001_raw_tables": "a1ec053c964e8c14e725d55e",
    "0002_test_previews": "0a2e440ab5b2637500ecfeb2",
    "0003_imported_finish_reasons": "6d5e88da13c41286b98e73db",
    "0004_trials": "d5b01aa5bc54beb7216784b5",
    "0005_prepared_tests": "042a4a7ef52bf29ccd2b6014",
}
SCRIPTS = sorted(MIGRATIONS.glob("*.sql"))
FORMATS = Path(__file__).parent / "formats"


def test_migrations_are_only_added_to():
    assert [int(script.name[:4]) for script in SCRIPTS] == list(range(1, len(SCRIPTS) + 1))
    keys = {script.stem: key_of(script.read_text("utf-8")) for script in SCRIPTS[: len(RELEASED)]}
    assert keys == RELEASED
    assert (FORMATS / str(len(RELEASED))).is_dir()


@pytest.mark.parametrize("place", [".", DRAFT_FOLDER], ids=["published", "a killed writer's draft"])
@pytest.mark.parametrize("stored", sorted(FORMATS.glob("[0-9]*")), ids=lambda folder: folder.name)
def test_a_released_warehouse_keeps_its_rows_and_asks_for_no_reply(stored, place, study, tmp_path):
    shutil.copytree(stored, study.path, dirs_exist_ok=True)
    (study.path / place).mkdir(exist_ok=True)
    for script in SCRIPTS[: int(stored.name)]:
        shutil.copy(script, tmp_path)
    with duckdb.connect(study.path / place / FILE_NAME) as db:
        migrate(db, tmp_path)
        db.execute((stored / "rows.sql").read_text("utf-8"))
        before = {t: db.table(t).to_arrow_table().to_pylist() for t in tables_in(db, "raw")}

    with Draft(study.path) as draft:
        draft.publish(lambda: None)
    loaded = load_study(study.path)
    with read(study.warehouse) as db:
        assert format_of(db) == len(SCRIPTS)
        for table, [row] in before.items():
            assert db.table(table).to_arrow_table().select(list(row)).to_pylist() == [row]
        plan = Plan(loaded, load_inputs(loaded).problems.values(), db)
    [sample] = plan.samples(plan.prompts(plan.slots))
    assert sample.reply_id == before["raw.replies"][0]["reply_id"]
