"""A problem's own checker, for answers that are not unique."""

import ast
from dataclasses import replace
from os.path import isfile
from pathlib import Path
from typing import Any

from ingest.limits import TEXT
from ingest.problems.problem import AssertTest, Problem, text_field
from ingest.problems.sources import parsed
from ingest.study.text_files import read_text
from warehouse.errors import BadInputError

_SIGNATURE = "def check(given, expected, actual):"


def checker_files(folder: Path) -> list[Path]:
    """Return the files that the problems of a file in this folder can name."""
    return [path for place in _places(folder) for path in place.glob("*.py") if path.is_file()]


def with_checker(problem: Problem, record: dict[str, Any], folder: Path) -> Problem:
    """The field `checker` holds the source, or names a file in or below `folder`."""
    source = text_field(record, "checker", required=False)
    if not source.strip():
        return problem
    if any(isinstance(test, AssertTest) for test in problem.tests):
        raise BadInputError(
            "this problem has a checker, but its tests are asserts, which decide by themselves.",
            "take out `checker`, and let the asserts accept every right answer.",
        )
    if "\n" not in source and source.endswith(".py"):
        if (folder / source).parent not in _places(folder) or not isfile(folder / source):  # noqa: PTH113
            raise BadInputError(
                f"there is no checker {source[:80]!r}.",
                f"name a .py file in {folder}, or in its subfolder `checkers` as checkers/NAME.py.",
            )
        source = read_text(folder / source, TEXT)
    if not any(_is_the_check(node) for node in parsed(source, "the checker").body):
        raise BadInputError(
            "the checker defines no function `check` of three arguments.",
            f"start it with `{_SIGNATURE}`, and return whether `actual` is right.",
        )
    return replace(problem, checker=source)


def _places(folder: Path) -> list[Path]:
    return [folder, folder / "checkers"]


def _is_the_check(node: ast.stmt) -> bool:
    return isinstance(node, ast.FunctionDef) and (node.name, len(node.args.args)) == ("check", 3)
