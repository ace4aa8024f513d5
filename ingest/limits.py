"""The limits on the size and nesting of input. docs/limits.md states them."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ingest.grading.sandbox.protocol import MAX_OUTPUT_BYTES, MEGABYTE
from warehouse.errors import BadInputError

_GIGABYTE = 1024 * MEGABYTE


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str
    fix: str = ""
    """What a user can do. Empty where passing the limit refuses nothing."""

    def __str__(self) -> str:
        if self.unit != "bytes":
            return f"{self.most:,} {self.unit}"
        is_large = self.most >= _GIGABYTE
        return f"{self.most // _GIGABYTE} GB" if is_large else f"{self.most // MEGABYTE} MB"

    def check(self, amount: float, subject: str) -> None:
        if amount > self.most:
            raise self.error(subject)

    def error(self, subject: str) -> BadInputError:
        return BadInputError(f"{subject} is past the limit of {self}.", self.fix)


PROMPT = Limit(500_000, "characters", "shorten it, or leave it out.")
REPLY = Limit(1_000_000, "characters")
PROGRAM = Limit(100_000, "characters")
TEST_INPUT = Limit(256 * MEGABYTE, "bytes", "make the test smaller, or take it out.")
TEST_OUTPUT = Limit(
    MAX_OUTPUT_BYTES, "bytes", "make the test smaller, or take it out: no program may print more."
)
# Half of what a program may keep in its folder.
TASK_SIZE = Limit(32 * MEGABYTE, "bytes", "keep only what its tests need in its folder.")
TASK_FILES = Limit(500, "files", TASK_SIZE.fix)

TEXT = Limit(8 * MEGABYTE, "bytes", "check that it is the text you mean, and shorten it.")
RECORD = Limit(_GIGABYTE, "bytes", "put one record on each line or row, with fewer tests in it.")
WHOLE_FILE = Limit(2 * _GIGABYTE, "bytes", "split it, or save it as JSON Lines or Parquet.")
FILE = Limit(64 * _GIGABYTE, "bytes", "split it into several files.")
CSV_ROW = Limit(32 * MEGABYTE, "bytes", "close any open quote, or use JSON Lines or Parquet.")
EXPANSION = Limit(200, "times its own size", "unpack it, if it really holds that much.")

# Python's own tools take up to six calls for each level, and stop at a thousand.
NESTING = Limit(100, "levels", "flatten it.")
DIGITS = Limit(100_000, "digits", "write the number as text.")

# Some expected values have thousands of digits. Reading them takes quadratic time.
sys.set_int_max_str_digits(DIGITS.most)


def check_expansion(packed_bytes: int, unpacked_bytes: int) -> None:
    """Repetitive tests pack well, so the ratio counts only beyond the size of one record."""
    subject = "what this archive expands to"
    if unpacked_bytes > RECORD.most:
        EXPANSION.check(unpacked_bytes / packed_bytes, subject)
    FILE.check(unpacked_bytes, subject)


def check_tree(root: Any, subject: str, children_of: Callable[[Any], Iterable[Any]]) -> None:
    """Refuse a tree that is too deep for the functions that will descend it by recursion."""
    level = [root]
    for _ in range(NESTING.most):
        if not (level := [child for node in level for child in children_of(node)]):
            return
    raise NESTING.error(f"the nesting of {subject}")


def check_value(value: object, subject: str) -> None:
    """Refuse lists and tables, as from JSON or TOML, that are nested too deeply."""
    check_tree(value, subject, _containers_in)


def _containers_in(value: object) -> list[object]:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [item for item in items if isinstance(item, (list, dict))]
