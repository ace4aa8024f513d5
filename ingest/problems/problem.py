"""What every layout of problems is read into."""

import marshal
from dataclasses import dataclass
from typing import Any, NamedTuple

from ingest.limits import TEXT, Limit
from warehouse.errors import BadInputError


class StdinTest(NamedTuple):
    stdin: bytes
    expected: bytes


class CallTest(NamedTuple):
    arguments: list[Any]
    expected: Any


class AssertTest(NamedTuple):
    setup: tuple[str, ...]
    """The statements since the previous test, which later tests may also need."""
    source: str
    """With a comparison, the expression to compare. Without, a statement that must not raise."""
    comparison: str = ""
    expected: Any = None


class ReferenceTest(NamedTuple):
    """A call whose right result is whatever the reference returns."""

    packed: bytes
    """The arguments, ready to send, since a problem can have a thousand such tests."""
    tolerance: float
    compared_as: str = ""
    """`set` or `bool`, where only a result's items or its truth matter."""
    expected: bytes | None = None
    """The reference's result as JSON. None until it has run, and empty where it gave none."""
    seconds: float = 0.0
    """The time that the reference took."""

    @classmethod
    def of(cls, arguments: list[Any], tolerance: float, compared_as: str) -> "ReferenceTest":
        # In this version, equal arguments have equal bytes.
        return cls(marshal.dumps(arguments, 2), tolerance, compared_as)

    @property
    def arguments(self) -> list[Any]:
        return list(marshal.loads(self.packed))


class PytestCase(NamedTuple):
    name: str
    """Its id in pytest. Until pytest has listed a task's cases, one without a name stands in."""
    place: int = 0


class Suite(NamedTuple):
    """What a task's pytest cases need in order to run."""

    folder: str
    files: dict[str, bytes]
    plugins: tuple[str, ...]
    packages: tuple[str, ...]


Test = StdinTest | CallTest | AssertTest | ReferenceTest | PytestCase


@dataclass(frozen=True)
class Problem:
    problem_id: str
    description: str
    """The part of the statement that may be rephrased."""
    before: str = ""
    after: str = ""
    """Text around the description, such as a signature, which is never rephrased."""
    quote: str = ""
    """The quotation mark around the description, if it is a docstring; a comment's closing mark."""
    margin: str = ""
    """What begins each further line of the description, in a comment such as `//`."""
    difficulty: str | None = None
    language: str = "python"
    """The language of its programs: a key of `ingest.languages.registry.LANGUAGES`."""
    entry_point: str = ""
    """The function under test. Empty for a program that reads standard input."""
    may_be_a_method: bool = False
    """Whether it may be a method of `class Solution` instead."""
    preamble: str = ""
    """The statement's own imports and helpers, which a program need not repeat."""
    stub: str = ""
    """The function's opening lines, which a reply that is only a body continues."""
    test_names: frozenset[str] = frozenset()
    """Names besides the entry point that the tests may expect the program to define."""
    references: tuple[str, ...] = ()
    tests: tuple[Test, ...] = ()
    checker: str = ""
    """The source of `check(given, expected, actual)`, which decides in place of comparing."""
    suite: Suite | None = None
    instruction: str = ""
    """The line that tells the coder what to write, if the usual one would mislead."""

    @property
    def statement(self) -> str:
        return self.before + self.description + self.after


def text_field(
    record: dict[str, Any], name: str, *, required: bool = True, limit: Limit = TEXT
) -> str:
    value = record.get(name)
    if not required and value is None:
        return ""
    if not isinstance(value, str) or (required and not value.strip()):
        fault = "is missing" if value is None else "is empty or is not text"
        raise BadInputError(f"the field `{name}` {fault}.", f"give `{name}` as text.")
    limit.check(len(value), f"the field `{name}`")
    return storable(value)


def storable(text: str) -> str:
    return text.encode(errors="replace").decode()  # JSON can hold half a character; tables cannot.
