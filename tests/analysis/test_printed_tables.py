"""What `whatif`, `optimize` and `check` print for people, from one small warehouse."""

import json
from unittest.mock import Mock

import duckdb
import numpy as np
import pandas as pd
import pytest

from promptcause.cli import main
from promptcause.cli.commands import check
from promptcause.workflows.freshness import mark_up_to_date
from tests.analysis.conftest import Marts


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    """`b` solves 20 points more than the 40% of `a`, at 50 more tokens. `c` changes nothing."""
    frame = pd.DataFrame({"problem_id": np.repeat(range(60), 3), "tone": [*"abc"] * 60})
    noise = np.random.default_rng(0).normal(size=(60, 3, 2))
    noise = (noise - noise.mean(axis=0)).reshape(180, 2)
    frame["solved"] = 0.4 + 0.2 * (frame.tone == "b") + noise[:, 0] / 20
    frame["tokens"] = 100 + 50 * (frame.tone == "b") + noise[:, 1] * 5
    frame["idle"] = noise[::-1, 1]
    path = tmp_path_factory.mktemp("printed") / "bare.duckdb"
    with duckdb.connect(path) as db:
        (marts := Marts(db)).fill(frame, {"tone": [*"abc"]}, ["solved", "tokens", "idle"])
        db.execute("update marts.dictionary set unit = 'share' where name = 'solved'")
        db.execute("update marts.dictionary set good_direction = 'lower' where name = 'tokens'")
        marts.analyse()
        mark_up_to_date(db, "")

    def call(capsys, command, options, status=0):
        assert main([command, str(path), *options.split()]) == status
        return capsys.readouterr()

    return call


def cells(text, *opening):
    [row] = [row for row in map(str.split, text.splitlines()) if row[: len(opening)] == [*opening]]
    return row[len(opening) :]


def test_whatif_gives_the_baseline_and_shows_a_share_in_points(printed, capsys):
    table = printed(capsys, "whatif", "--set tone=b").out
    change, _, _, unit, baseline = cells(table, "m", "solved")
    assert (change, unit, baseline) == ("+20.0", "points", "40.0%")
    assert list(map(float, cells(table, "m", "tokens")[::3])) == [50, 100]
    solved, *_ = json.loads(printed(capsys, "whatif", "--set tone=b --format json").out)
    assert (solved["change"], solved["baseline"]) == pytest.approx((0.2, 0.4))


def test_optimize_shows_each_guards_change(printed, capsys):
    table = printed(capsys, "optimize", "--metric solved --guard idle").out
    assert cells(table, "m", "solved", "single")[0] == "tone=b"
    rows = json.loads(printed(capsys, "optimize", "--metric solved --guard idle --format json").out)
    [guard] = rows[1]["guards"]
    *numbers, suffers = cells(table, "m", "idle", "single")
    expected = [guard[name] for name in ("effect", "ci_low", "ci_high")]
    assert list(map(float, numbers)) == pytest.approx(expected, abs=0.06) and suffers == "false"


def test_optimize_gives_a_shared_reason_once(printed, capsys):
    options = "--metric solved --guard tokens"
    _, single, combined = json.loads(printed(capsys, "optimize", f"{options} --format json").out)
    reason = single["note"].removeprefix("Not recommended: ")
    assert single["note"] == combined["note"]
    assert " ".join(printed(capsys, "optimize", options).out.split()).count(reason) == 1


def test_check_says_its_verdict_in_words(printed, capsys):
    options = "--metric solved --factor tone --level b --margin 0.05 --format json"
    out, err = printed(capsys, "check", options)
    assert json.loads(out)[0]["baseline"] == pytest.approx(0.4)
    assert err.startswith("m: better. solved changes by +20.0 percentage points (95% interval +1")
    assert err.endswith("from a baseline of 40.0%, and you accept a loss of 5.0.\n")


def test_a_gate_fails_even_if_nobody_reads_its_output(printed, capsys, monkeypatch):
    monkeypatch.setattr(check, "print_rows", Mock(side_effect=BrokenPipeError))
    printed(capsys, "check", "--metric tokens --factor tone --level b --margin 1", status=1)
