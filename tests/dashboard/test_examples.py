"""What the Examples page counts and picks, on hand-filled marts."""

import html
import re

import duckdb
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dashboard.comparisons import Comparison, compared_prompts, problem_changes, typical_pair
from dashboard.data import Warehouse
from dashboard.word_diff import word_diff

COLUMNS = ["problem_id", "prompt_id", "is_combination", "rephrased", "value", "role", "a score"]
ROWS = [
    ("up", "original", False, "none", "none", "none", 0.0),
    ("up", "plain", False, "yes", "none", "none", 0.1),
    ("up", "a", True, "yes", "none", "none", 0.4),
    ("up", "b", True, "yes", "none", "student", 0.6),
    ("up", "c", True, "yes", "short", "none", 1.0),
    ("up", "d", True, "yes", "short", "student", 0.8),
    ("up", "e", True, "yes", "long", "none", 0.0),
    ("same", "f", True, "yes", "none", "none", 0.3),
    ("same", "g", True, "yes", "short", "none", 0.1 + 0.2),
    ("down", "h", True, "yes", "none", "none", 1.0),
    ("down", "i", True, "yes", "short", "none", 0.0),
    ("unmeasured", "j", True, "yes", "none", "none", None),
    ("unmeasured", "k", True, "yes", "short", "none", 1.0),
]


def prompts_for(folder, factor, level, rows=ROWS):
    with duckdb.connect(folder / "w.duckdb") as db:
        db.execute("create schema marts")
        db.from_df(pd.DataFrame(rows, columns=COLUMNS).assign(model="m")).create(
            "marts.observations"
        )
        db.execute("create table marts.factors as select unnest(?) as factor", [COLUMNS[3:6]])
    comparison = Comparison("m", factor, level, "none", "a score")
    return compared_prompts(Warehouse.at(folder / "w.duckdb"), comparison)


def test_an_intention_is_compared_with_other_combinations_and_every_problem_counts(tmp_path):
    prompts = prompts_for(tmp_path, "value", "short")
    changes = problem_changes(prompts).change
    assert list(changes.items()) == [("down", -1), ("same", 0), ("up", pytest.approx(0.4))]
    # Not a and c, which are furthest apart.
    assert typical_pair(prompts[prompts.problem_id == "up"], changes["up"]) in [
        ("a", "d"),
        ("b", "c"),
    ]


def test_plain_rephrasing_is_compared_with_the_original(tmp_path):
    assert list(prompts_for(tmp_path, "rephrased", "yes").prompt_id) == ["original", "plain"]


def test_the_smallest_design_compares_with_the_plain_rephrasing(tmp_path):
    rows = [row for row in ROWS if row[1] in ("original", "plain", "c")]
    assert list(prompts_for(tmp_path, "value", "short", rows).prompt_id) == ["c", "plain"]


def test_a_diff_marks_the_words_that_differ():
    assert word_diff("Add <b> two\n  big numbers.", "Add <b> three numbers.") == (
        "Add &lt;b&gt; <del>two</del>\n  <del>big</del> numbers.",
        "Add &lt;b&gt; <ins>three</ins> numbers.",
    )


@given(*[st.text("ab <&;\n\\'{é", max_size=20)] * 2)
def test_a_diff_keeps_both_texts_whole_and_as_text(before, after):
    bare = [re.sub("</?(ins|del)>", "", str(each)) for each in word_diff(before, after)]
    assert [html.unescape(each) for each in bare] == [before, after]
    assert "<" not in "".join(bare)
