import pytest

from ingest.languages.python import PYTHON
from ingest.limits import PROGRAM
from ingest.measuring.style import count_style_changes
from ingest.measuring.syntax import count_syntax_errors, without_comments

BROKEN = "def f(:\n    return 1\n\n\n"


@pytest.mark.parametrize(
    ("code", "count"),
    [
        ("def f():\n    return 1\n", 0),
        ("name = 'é\\d'\n", 0),
        (BROKEN, 1),
        (BROKEN + "x = 1\n\n\n" + BROKEN, 2),
        # tree-sitter alone accepts these.
        ("print 'hello'\n", 1),
        ("def f():\nreturn 1\n", 1),
        ("x = '\0'\n", 1),
    ],
)
def test_syntax_errors_are_counted(code, count):
    assert count_syntax_errors(code, PYTHON) == count


@pytest.mark.parametrize("code", ["x\n" * PROGRAM.most, "x = 1" + "+1" * 20_000], ids=len)
def test_an_absurd_program_has_no_count(code):
    assert count_syntax_errors(code, PYTHON) is None


@pytest.mark.parametrize(
    ("code", "count"),
    [
        ('x = "a"\n', 0),
        ("x=1\ny=2\n", 1),
        ("x=1\ny = 2\nz='a'\n", 2),
        ("import os\ndef f():\n    pass\n", 1),
        (BROKEN, None),
    ],
)
def test_the_places_that_black_would_change_are_counted(code, count):
    assert count_style_changes(code, PYTHON) == count


def test_comments_and_docstrings_go_and_strings_stay():
    code = 'def f():\n    """Café."""\n    "a".upper()  # é\n    return "# b"\n'
    assert " ".join(without_comments(code, PYTHON).split()) == 'def f(): "a".upper() return "# b"'
