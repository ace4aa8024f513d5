"""The EvalPlus layouts, HumanEval+ and MBPP+: many calls, whose results the reference decides."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ingest.problems import humaneval
from ingest.problems.argument_types import with_types_of
from ingest.problems.mbpp import example_block
from ingest.problems.problem import Problem, ReferenceTest, text_field
from ingest.problems.sources import parsed
from warehouse.errors import BadInputError

FIELDS = ("task_id", "prompt", "entry_point", "canonical_solution", "base_input", "plus_input")

_TOLERANCE = 1e-6
_MBPP_PROMPT = re.compile(r'(?s)"""\n(?=.*"""\Z)(.*?)\n(assert .*)"""')

# What EvalPlus knows of single problems, and its files do not say. The keys are id and function.
_IN_ANY_ORDER = {("Mbpp/579", "find_dissimilar"), ("Mbpp/769", "Diff")}
_CHECKERS = {
    ("HumanEval/32", "find_zero"): """
def check(arguments, expected, actual):
    return abs(sum(c * float(actual) ** power for power, c in enumerate(arguments[0]))) <= 1e-4
""",
    # The numbers may differ in length, and the task does not say how to align them.
    ("Mbpp/558", "digit_distance_nums"): """
def check(arguments, expected, actual):
    width = max(len(str(number)) for number in arguments)
    columns = zip(*(str(number).zfill(width) for number in arguments))
    return actual == expected or actual == sum(abs(int(a) - int(b)) for a, b in columns)
""",
    # The height may be that of a face or of the pyramid.
    ("Mbpp/581", "surface_Area"): """
def check(arguments, expected, actual):
    edge, height = arguments
    return actual in (expected, round(edge**2 + edge * (edge**2 + 4 * height**2) ** 0.5))
""",
}


def read(problem_id: str, record: dict[str, Any]) -> Problem:
    text_field(record, "canonical_solution")
    problem = humaneval.read(problem_id, {**record, "test": None})
    function = problem.entry_point
    asserts = parsed(text_field(record, "assertion", required=False), "`assertion`")
    if prompt := _MBPP_PROMPT.fullmatch(problem.description.strip()):
        description, example = (part.rstrip() for part in prompt.groups())
        problem = replace(problem, description=description, after=example_block(example))

    examples = list(_example_arguments(asserts, function))
    compared_as = "set" if (problem_id, function) in _IN_ANY_ORDER else ""
    compared_as = compared_as or _compared_as(problem.after, asserts, function)
    tolerance = record.get("atol") or _TOLERANCE
    if not isinstance(tolerance, int | float) or not tolerance > 0:
        raise BadInputError("`atol` is not a number of 0 or more.", "correct it, or take it out.")
    return replace(
        problem,
        checker=_CHECKERS.get((problem_id, function), ""),
        tests=tuple(
            ReferenceTest.of(with_types_of(examples, arguments), tolerance, compared_as)
            for name in ("base_input", "plus_input")
            for arguments in _inputs(record, name)
        ),
    )


def _inputs(record: dict[str, Any], name: str) -> list[list[Any]]:
    inputs = record[name] or []  # One of MBPP+'s is {}.
    if not isinstance(inputs, list) or not all(isinstance(each, list) for each in inputs):
        raise BadInputError(f"`{name}` is not a list of lists.", "list each call's arguments.")
    return inputs


def _is_call_of(node: ast.AST, function: str) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") == function


def _example_arguments(asserts: ast.Module, function: str) -> Iterator[list[Any]]:
    for node in ast.walk(asserts):
        if isinstance(node, ast.Call) and _is_call_of(node, function):
            with suppress(ValueError, TypeError):  # Such as f(14 * 14).
                yield [ast.literal_eval(argument) for argument in node.args]


def _compared_as(example: str, asserts: ast.Module, function: str) -> str:
    """The task's own asserts show whether only a result's items matter, or only its truth."""
    if f"assert set({function}(" in example:
        return "set"
    claims = [node.test for node in asserts.body if isinstance(node, ast.Assert)]
    bare = [_is_call_of(getattr(claim, "operand", claim), function) for claim in claims]
    return "bool" if bare and all(bare) else ""
