"""Splitting a `check(candidate)` function into tests, with expected values kept apart.

`assert candidate(3) == [1, 2]` becomes the expression `candidate(3)`, for the sandbox, and the
comparison with `[1, 2]`, for the grader. A test in any other form runs in the sandbox whole.
"""

import ast
import operator
from collections.abc import Callable, Iterator
from typing import Any

from ingest.problems.problem import AssertTest

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "In": lambda value, options: value in options,
    "NotIn": lambda value, options: value not in options,
}
_ARITHMETIC: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_SYMMETRIC = (ast.Eq, ast.NotEq)
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)


def split_check(module: ast.Module, check: ast.FunctionDef, entry_point: str) -> list[AssertTest]:
    """Return one test for each top-level assert, or other statement that can fail a program."""
    setup = [
        ast.unparse(statement)
        for statement in module.body
        if statement is not check
        and (isinstance(statement, _SCOPES) or check.name not in names_in(statement))
    ]
    returns = any(isinstance(node, ast.Return) for node in own_nodes(check))
    shares_locals = any(isinstance(node, ast.Nonlocal) for node in ast.walk(check))
    if len(check.args.args) != 1 or returns or shares_locals:
        # Its statements mean something only inside the function, so all of it is one test.
        return [AssertTest((*setup, ast.unparse(check)), f"{check.name}({entry_point})")]

    candidate = check.args.args[0].arg
    setup.append(f"{candidate} = {entry_point}")
    helpers_that_assert = {
        node.name
        for node in [*module.body, *check.body]
        if isinstance(node, ast.FunctionDef) and any(map(_can_fail, ast.walk(node)))
    }
    tests = []
    for statement in check.body:
        if isinstance(statement, ast.Assert) and _is_always_true(statement.test):
            continue  # `assert True` says nothing of the program, and would be a free pass.
        if _is_test(statement, {candidate, entry_point}, helpers_that_assert):
            tests.append(AssertTest(tuple(setup), *_probe(statement)))
            setup = []
        else:
            setup.append(ast.unparse(statement))
    if {candidate, entry_point} & names_in(ast.parse("\n".join(setup))) and tests:
        tests.append(AssertTest((), "\n".join(setup)))  # A last call, which must not raise.
    return tests


def names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _is_test(statement: ast.stmt, candidates: set[str], helpers_that_assert: set[str]) -> bool:
    if isinstance(statement, _SCOPES):
        return False
    if any(map(_can_fail, [statement, *own_nodes(statement)])):
        return True
    names = names_in(statement)
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return False
    # Such as np.testing.assert_allclose(...), or `with pytest.raises(...)`.
    attributes = [node.attr for node in ast.walk(statement) if isinstance(node, ast.Attribute)]
    uses_a_library = any(name.startswith(("assert", "raises")) for name in [*names, *attributes])
    return bool(names & helpers_that_assert) or (uses_a_library and bool(names & candidates))


def _probe(statement: ast.stmt) -> tuple[str, str, Any]:
    """Return the source for the sandbox, and the comparison and expected value, if there is one."""
    if not isinstance(statement, ast.Assert):
        return ast.unparse(statement), "", None
    test = statement.test
    if (
        isinstance(test, ast.Compare)
        and len(test.ops) == 1
        and not isinstance(test.ops[0], ast.Is | ast.IsNot)
    ):
        (comparison,), (right,) = test.ops, test.comparators
        sides = [(test.left, right), (right, test.left)]
        for actual, expected in sides if isinstance(comparison, _SYMMETRIC) else sides[:1]:
            try:
                return f"({ast.unparse(actual)})", type(comparison).__name__, _constant(expected)
            except (ValueError, TypeError, ArithmeticError):
                continue
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return f"not not ({ast.unparse(test.operand)})", "Is", False
    return f"not not ({ast.unparse(test)})", "Is", True


def _constant(node: ast.expr) -> Any:
    """Evaluate a literal, or arithmetic on literal numbers. Raise ValueError for anything else."""
    if isinstance(node, ast.BinOp) and type(node.op) in _ARITHMETIC:
        left, right = _constant(node.left), _constant(node.right)
        if isinstance(left, int | float) and isinstance(right, int | float):
            return _ARITHMETIC[type(node.op)](left, right)
    return ast.literal_eval(node)


def _is_always_true(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and bool(node.value)


def _can_fail(node: ast.AST) -> bool:
    return isinstance(node, ast.Assert | ast.Raise)


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Walk below a node, but not into the functions and classes that it defines."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, _SCOPES):
            yield from own_nodes(child)
