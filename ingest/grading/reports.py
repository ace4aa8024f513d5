"""Reading the line that a process writes for each test. The program can write anything there."""

import io
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from ingest.grading.sandbox import plain
from ingest.grading.sandbox.protocol import Ending
from ingest.grading.verdicts import DETAIL_CHARACTERS, Outcome, Verdict


class Report(NamedTuple):
    kind: str
    """`value`, or else the outcome, and then `value` is a message."""
    value: Any
    seconds: float = 0.0

    def failure(self) -> Verdict:
        message = self.value[:DETAIL_CHARACTERS] if isinstance(self.value, str) else ""
        message = message.encode(errors="replace").decode()
        if self.kind == "timeout":
            return Verdict("timeout", message)
        return Verdict("wrong" if self.kind == "wrong" else "error", message)


def lines_of(ending: Ending) -> Iterator[bytes]:
    return (line[:-1] for line in io.BytesIO(ending.output) if line.endswith(b"\n"))


def read_report(line: bytes) -> Report:
    try:
        kind, value, seconds = decode(line)
        return Report(kind, value, float(seconds))
    except RecursionError:
        return Report("wrong", "a value that is nested too deeply")
    except (ValueError, TypeError, KeyError, OverflowError):
        return Report("error", "the program wrote over its results")


def decode(spelt: bytes) -> Any:
    return _DECODER.decode(spelt.decode())


def settled(ending: Ending, verdicts: list[Verdict], n_remaining: int) -> list[Verdict]:
    """Add the verdict of the test during which the process ended, if it ended early."""
    if ending.asleep:
        verdicts = [each._replace(seconds=each.seconds + ending.asleep) for each in verdicts]
    if ending.kind == "excess":  # The tests share the folder, so no one test is to blame.
        return [Verdict("error", ending.detail)] * min(len(verdicts) + 1, n_remaining)
    if len(verdicts) < n_remaining and (ending.kind != "done" or not verdicts):
        outcome: Outcome = "timeout" if ending.kind == "timeout" else "error"
        return [*verdicts, Verdict(outcome, ending.detail or "the process ended during the test")]
    return verdicts


def _short_integer(digits: str) -> int:
    if len(digits) > plain.MAX_DECIMAL_DIGITS:
        raise ValueError("long integers are sent in hexadecimal")
    return int(digits)


_DECODER = json.JSONDecoder(object_hook=plain.decode_object, parse_int=_short_integer)
