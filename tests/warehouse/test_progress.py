import json
import time

from warehouse import progress as module
from warehouse.progress import Progress


def test_a_step_is_in_the_status_at_once_and_has_a_bar_only_if_it_lasts(
    tmp_path, capsys, monkeypatch
):
    status = tmp_path / "draft" / "status.json"
    with Progress(status) as progress:
        with progress.step("Brief"):
            assert json.loads(status.read_text()) == {"stage": "Brief", "done": 0, "total": 1}
        assert capsys.readouterr().err == ""
        monkeypatch.setattr(module, "_SECONDS_BEFORE_A_STEP_SHOWS", 0)
        with progress.step("Long"):
            time.sleep(0.3)
        assert "1/1" in capsys.readouterr().err
    assert not status.parent.exists()


def test_a_folder_that_holds_a_draft_is_kept(tmp_path):
    with Progress(tmp_path / "status.json") as progress, progress.step("Writing"):
        (tmp_path / "warehouse.duckdb").touch()
    assert {path.name for path in tmp_path.iterdir()} == {"status.json", "warehouse.duckdb"}
