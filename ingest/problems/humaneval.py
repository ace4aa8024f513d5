"""The HumanEval layout: a function stub with a docstring, and a `check(candidate)` function."""

import ast
import builtins
import re
from dataclasses import replace
from itertools import accumulate
from typing import Any

from ingest.limits import PROMPT, check_tree
from ingest.problems.asserts import names_in, split_check
from ingest.problems.problem import Problem, text_field
from ingest.problems.sources import parsed, parsed_if_python
from warehouse.errors import BadInputError

FIELDS = ("task_id", "prompt", "entry_point", "test")

_DOCSTRING = re.compile(r"""(?s)[rRuU]?(\"{3}|'{3})(.*)\1""")


def read(problem_id: str, record: dict[str, Any]) -> Problem:
    prompt = text_field(record, "prompt", limit=PROMPT).replace("\r\n", "\n")
    entry_point = text_field(record, "entry_point")
    if not entry_point.isidentifier():
        raise BadInputError(
            f"the entry point {entry_point!r} is not a Python name.", "name the function to test."
        )
    problem = Problem(problem_id, prompt, entry_point=entry_point)
    module, function = _parse_stub(prompt, entry_point)
    if function is not None:
        problem = _with_stub(problem, module, function)

    solution = text_field(record, "canonical_solution", required=False)
    if solution.strip():
        is_body = solution.lstrip("\r\n")[0] in " \t"
        problem = replace(problem, references=(problem.stub * is_body + solution,))
    return _with_tests(problem, text_field(record, "test", required=False), module)


def _parse_stub(prompt: str, entry_point: str) -> tuple[ast.Module, ast.FunctionDef | None]:
    """Find the function in the prompt. A prompt in plain prose has none."""
    for source in (prompt, prompt + "\n    pass"):
        if module := parsed_if_python(source):
            check_tree(module, "the field `prompt`", ast.iter_child_nodes)
            return module, _function_named(module, entry_point)
    return ast.Module([], []), None


def _with_stub(problem: Problem, module: ast.Module, function: ast.FunctionDef) -> Problem:
    prompt = problem.description
    lines = prompt.split("\n")
    first_line = min([function.lineno, *(node.lineno for node in function.decorator_list)])
    imports = [node for node in function.body if isinstance(node, ast.Import | ast.ImportFrom)]
    given = [node for node in module.body if node is not function]
    problem = replace(
        problem,
        preamble="\n".join(map(ast.unparse, [*given, *imports])),
        stub="\n".join(lines[first_line - 1 :]).rstrip() + "\n",
    )
    encoded = prompt.encode()  # The parser counts columns in bytes.
    line_starts = [0, *accumulate(map(len, encoded.splitlines(keepends=True)))]
    for node in (each for each in function.body if isinstance(each, ast.Expr)):
        first = line_starts[node.lineno - 1] + node.col_offset
        last = line_starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)
        if docstring := _DOCSTRING.fullmatch(encoded[first:last].decode()):
            start = len(encoded[:first].decode())
            return replace(
                problem,
                before=prompt[: start + docstring.start(2)],
                description=docstring[2],
                after=prompt[start + docstring.end(2) :],
                quote=docstring[1],
            )
    return problem


def _with_tests(problem: Problem, source: str, prompt_module: ast.Module) -> Problem:
    if not source.strip():
        return problem
    module = parsed(source, "the field `test`")
    check = _function_named(module, "check")
    if check is None:
        raise BadInputError(
            "the field `test` defines no `check` function.",
            "put the asserts inside `def check(candidate):`.",
        )
    tests = split_check(module, check, problem.entry_point)
    names = names_in(module) - {problem.entry_point}
    given = [
        node
        for node in prompt_module.body
        if not isinstance(node, ast.ClassDef) and getattr(node, "name", "") != problem.entry_point
    ]
    if tests and names & {getattr(node, "name", "") for node in given}:
        # The tests get the prompt's own helpers, whatever the program has made of them.
        setup = (*map(ast.unparse, given), *tests[0].setup)
        tests[0] = tests[0]._replace(setup=setup)
    assigned = {n.id for n in ast.walk(module) if isinstance(n, ast.Name) and _is_store(n)}
    assigned |= {node.arg for node in ast.walk(module) if isinstance(node, ast.arg)}
    test_names = frozenset(names - assigned - vars(builtins).keys())
    return replace(problem, tests=tuple(tests), test_names=test_names)


def _is_store(name: ast.Name) -> bool:
    return isinstance(name.ctx, ast.Store)


def _function_named(module: ast.Module, name: str) -> ast.FunctionDef | None:
    functions = [node for node in module.body if isinstance(node, ast.FunctionDef)]
    return next((function for function in reversed(functions) if function.name == name), None)
