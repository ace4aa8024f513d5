import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.experiment.rephrasing import ProtectedText
from ingest.problems import humaneval
from ingest.problems.loading import load_problems
from ingest.problems.problem import Problem
from ingest.prose import split_prose
from ingest.study.settings import ProblemSource
from tests.support.studies import SHARED, needs_shared

STUB = '''from math import pi

def helper():
    """Leave me be."""

def area(r: float) -> float:
    """ Return the area of a circle.
    Round it down.
    >>> area(1)
    3
    """
'''
EXAMPLES = "-----Examples-----\nInput\nThese five words are data.\n\nOutput\n5\n\n"
CONTEST = f"Count the words.\n\n-----Input-----\nOne line.\n\n{EXAMPLES}-----Note-----\nSpaces part them.\n"
FUNCTION = humaneval.read("p", {"prompt": STUB, "entry_point": "area"})


def test_only_the_prose_of_the_docstring_is_sent_and_replaced():
    protected = ProtectedText(FUNCTION)
    request = protected.messages(["Be brief."])[-1]["content"]
    assert request == (
        "Task description:\nReturn the area of a circle.\nRound it down.\n\n"
        "Rewrite this description. Be brief."
    )
    statement = protected.statement_from("<think>Hm.</think>\nFloor it,\nplease.")
    assert statement == STUB.replace(
        "Return the area of a circle.\n    Round it down.", "Floor it,\n    please."
    )


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Count.\n[BLOCK 1]\nA note.", f"Count.\n{EXAMPLES}A note.\n"),
        ("Count. A note.", f"Count. A note.\n{EXAMPLES}"),
        ("See [BLOCK 1] and [BLOCK 1] or [BLOCK 7]", f"See\n{EXAMPLES}and\nor\n"),
    ],
)
def test_examples_come_back_once_whatever_becomes_of_their_markers(reply, expected):
    protected = ProtectedText(Problem("p", CONTEST))
    assert "These five words" not in str(protected.messages([]))
    assert protected.statement_from(reply) == expected


@pytest.mark.parametrize(
    "reply",
    [
        "",
        " \n",
        "[BLOCK 1]",
        "<think>Let me see",
        "Sure! Here it is:\n```python\ndef f(): return 1\n```",
    ],
)
def test_a_reply_without_prose_is_no_rephrasing(reply):
    assert ProtectedText(Problem("p", CONTEST)).statement_from(reply) is None


@pytest.mark.parametrize("prompt", [STUB, 'def area(r):\n    """Return it."""\n'])
@pytest.mark.parametrize(
    "reply", ['Say """hi"""', 'Return "it"', "```\nSay it.\n```", "End with \\"]
)
def test_the_stub_stays_python(prompt, reply):
    problem = humaneval.read("p", {"prompt": prompt, "entry_point": "area"})
    function = ast.parse(ProtectedText(problem).statement_from(reply)).body[-1]
    assert (function.name, len(function.body)) == ("area", 1)


def test_the_prose_of_a_whole_prompt_includes_its_docstrings():
    parts = split_prose(f"Complete this.\n\n```python\n{STUB}```\nThanks!", in_docstrings=True)
    assert [" ".join(part.text.split()) for part in parts if part.is_prose] == [
        "Complete this.", "Leave me be.", "Return the area of a circle. Round it down.", "Thanks!",
    ]  # fmt: skip


_LINES = ["Some words here.", "", "```", '"""', "def f(x):", "    ", ">>> f(1)", "Example:", "Input", "1 2", "Note:", "\r"]  # fmt: skip


@given(st.lists(st.sampled_from(_LINES)).map("\n".join), st.booleans())
def test_the_parts_join_up_to_the_text(text, in_docstrings):
    assert "".join(part.text for part in split_prose(text, in_docstrings=in_docstrings)) == text


@needs_shared
@pytest.mark.parametrize("source", ["humaneval", "apps-rows/mini_val", "apps-folders"])
def test_real_signatures_and_examples_survive_any_rephrasing(source):
    problems = load_problems(ProblemSource(source=SHARED / "data/problems" / source), 0).chosen
    for problem in problems.values():
        statement = ProtectedText(problem).statement_from("Do it.")
        assert "Do it." in statement
        samples = [line for line in problem.description.split("\n") if ">>>" in line]
        samples += problem.stub.split("\n")[:1]
        if not problem.entry_point:
            samples += [test.stdin.decode().strip() for test in problem.tests[:1]]
        assert [s for s in samples if s in problem.statement and s not in statement] == []
