"""The MBPP layout: a sentence, a solution, and asserts that alone name the function."""

import ast
import builtins
from dataclasses import replace
from typing import Any

from ingest.problems.asserts import names_in, split_check
from ingest.problems.problem import Problem, text_field
from ingest.problems.sources import parsed, top_level
from warehouse.errors import BadInputError

FIELDS = ("task_id", "text", "test_list")
SANITIZED_FIELDS = ("task_id", "prompt", "test_list")


def read(problem_id: str, record: dict[str, Any]) -> Problem:
    if "assert" in str(record.get("test")):
        raise BadInputError(
            "this record has further tests in `test`, as Hugging Face's copy of MBPP+ does, and "
            "only those in `test_list` would be run.",
            "use EvalPlus's own MbppPlus.jsonl, or take out `test` to grade on `test_list` alone.",
        )
    description = text_field(record, "text" if "text" in record else "prompt")
    code = text_field(record, "code", required=False).replace("\r\n", "\n")
    problem = Problem(problem_id, description, references=(code,) if code.strip() else ())
    tests = _statements(record, "test_list")
    if not tests:
        return problem

    reference = top_level(code)
    setup = parsed(text_field(record, "test_setup_code", required=False), "`test_setup_code`").body
    used = set().union(*map(names_in, [*setup, *tests]))
    defined = {node.name for node in reference if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    imports = _statements(record, "test_imports")
    # Some tests lean on an import of the reference's, which a program has no reason to repeat.
    imports += [node for node in reference if _imported_names(node) & used]
    given = set().union(*map(_imported_names, imports), vars(builtins))
    wanted = defined & used or used - given - _assigned_names([*setup, *tests])
    entry_point = _function_under_test(tests, wanted)

    (check,) = ast.parse(f"def _mbpp_check({entry_point}): pass").body
    assert isinstance(check, ast.FunctionDef)
    check.body = [*setup, *tests]
    return replace(
        problem,
        after=example_block("\n".join(map(ast.unparse, [*setup, tests[0]]))),
        entry_point=entry_point,
        test_names=frozenset(wanted - {entry_point}),
        tests=tuple(split_check(ast.Module([*imports, check], []), check, entry_point)),
    )


def example_block(source: str) -> str:
    """The first test is shown, since nothing else gives the function's signature."""
    return f"\n\n```python\n{source}\n```"


def _statements(record: dict[str, Any], name: str) -> list[ast.stmt]:
    sources = record.get(name) or []
    if not isinstance(sources, list) or not all(isinstance(each, str) for each in sources):
        raise BadInputError(f"`{name}` is not a list of texts.", "list Python statements in it.")
    return [node for each in sources for node in parsed(each.strip(), f"`{name}`").body]


def _imported_names(node: ast.stmt) -> set[str]:
    aliases = node.names if isinstance(node, ast.Import | ast.ImportFrom) else []
    return {alias.asname or alias.name.partition(".")[0] for alias in aliases}


def _assigned_names(statements: list[ast.stmt]) -> set[str]:
    names = (node for each in statements for node in ast.walk(each) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _function_under_test(tests: list[ast.stmt], candidates: set[str]) -> str:
    """The outermost call counts, as in `assert longest([Pair(1, 2)]) == 1`."""
    for node in (each for test in tests for each in ast.walk(test)):
        if isinstance(node, ast.Call) and (name := getattr(node.func, "id", "")) in candidates:
            return name
    raise BadInputError(
        "no test in `test_list` calls a function of the program's.",
        "write tests such as `assert area(2, 3) == 6`.",
    )
