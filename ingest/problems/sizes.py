"""Holding a problem of any layout to the limits on its statement, references and tests."""

import marshal

from ingest.limits import PROMPT, TEST_INPUT, TEST_OUTPUT, TEXT
from ingest.problems.problem import CallTest, Problem, ReferenceTest, StdinTest
from warehouse.errors import BadInputError


def check_sizes(problem: Problem) -> None:
    PROMPT.check(len(problem.statement), "this problem's statement")
    TEXT.check(max(map(len, problem.references), default=0), "a reference")
    for number, test in enumerate(problem.tests, 1):
        if isinstance(test, StdinTest | CallTest | ReferenceTest):
            given, expected = test[0], test.expected
            TEST_INPUT.check(_size_of(given), f"the input of test {number}")
            TEST_OUTPUT.check(_size_of(expected), f"the expected output of test {number}")


def _size_of(value: object) -> int:
    """Return the bytes that it takes on its way to the sandbox."""
    if isinstance(value, bytes):
        return len(value)
    try:
        return len(marshal.dumps(value))  # type: ignore[arg-type]
    except ValueError:  # Parquet has dates and decimals.
        raise BadInputError(
            "a test holds a value that JSON does not have.", "give the tests as JSON text."
        ) from None
