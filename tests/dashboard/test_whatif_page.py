"""The What-if page's verdicts."""

import duckdb
import numpy as np
import pandas as pd

from tests.dashboard.test_pages import visit, words_of
from tests.support.awkward_study import METRIC, write


def test_a_change_that_may_come_from_unmeasured_programs_is_never_called_better(tmp_path):
    """`kind` has fewer faults only because its worst programs cannot be measured."""
    frame = pd.DataFrame({"problem_id": np.arange(480) // 8, "tone": ["plain", "kind"] * 240})
    frame = frame.assign(form=["old", "old", "new", "new"] * 120, solved=1.0, rare=0.0, size=0.0)
    luck = np.random.default_rng(0).normal(size=480)
    frame[METRIC] = np.where((frame.tone == "kind") & (luck > 0), np.nan, luck)
    path = write(tmp_path / "w.duckdb", frame, {"tone": ["plain", "kind"], "form": ["old", "new"]})
    with duckdb.connect(path) as db:
        db.execute("create table marts.prompts (prompt_id varchar, prompt varchar)")
    shown = words_of(visit(path, page="whatif", **{"set.tone": "kind", "set.form": "new"}))
    assert "Likely changed" in shown and "better" not in shown
