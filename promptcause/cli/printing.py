"""Rows and findings on standard output."""

import csv
import itertools
import json
import re
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from warehouse.values import as_csv_cell, as_json, as_text, distinct_names

FORMATS = ("table", "csv", "json")

_FINDINGS_PER_MODEL = 5
_WIDEST_CELL = 100
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

Rows = Iterable[Sequence[Any]]


class Number(str):
    """A number that is written out already, and that a table aligns like any other."""


def printable(text: str) -> str:
    """Spell out control characters, with which a model's text could drive the terminal."""
    return _CONTROL_CHARACTER.sub(lambda found: repr(found[0])[1:-1], text)


def print_rows(columns: Sequence[str], rows: Rows, output_format: str) -> None:
    {"table": _print_table, "csv": _print_csv, "json": _print_json}[output_format](columns, rows)


def print_findings(findings: Rows) -> None:
    """Print each model's first sentences, and the explanation of the first that has one."""
    for model, group in itertools.groupby(findings, key=lambda finding: finding[0]):
        its_findings, has_explained = list(group), False
        print(f"\n{printable(model or 'The study')}")
        for _, sentence, explanation in its_findings[:_FINDINGS_PER_MODEL]:
            print_wrapped(sentence, "  - ")
            if explanation and not has_explained:
                print_wrapped(explanation, "    ")
                has_explained = True
        if len(its_findings) > _FINDINGS_PER_MODEL:
            print(f"  ... and {len(its_findings) - _FINDINGS_PER_MODEL} more in results.findings.")


def print_wrapped(text: str, opening: str) -> None:
    print(textwrap.fill(printable(text), 100, initial_indent=opening, subsequent_indent="    "))


def _print_table(columns: Sequence[str], rows: Rows) -> None:
    rows = list(rows)
    lines = [list(map(_table_cell, row)) for row in [columns, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    numbers = (int, float, Number)
    is_number = [any(type(row[i]) in numbers for row in rows) for i in range(len(columns))]
    for line in [lines[0], ["-" * width for width in widths], *lines[1:]]:
        cells = zip(line, widths, is_number, strict=True)
        print("  ".join(c.rjust(w) if right else c.ljust(w) for c, w, right in cells).rstrip())


def _table_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}" if abs(value) < 1e6 else f"{value:.0f}"
    text = "NULL" if value is None else as_text(value)
    text = printable(text).replace("\n", "\\n").replace("\t", "\\t")
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 3] + "..."


def _print_csv(columns: Sequence[str], rows: Rows) -> None:
    writer = csv.writer(sys.stdout)
    writer.writerows(map(_csv_cell, row) for row in itertools.chain([columns], rows))


def _csv_cell(value: object) -> str:
    return printable(as_csv_cell(value)) if sys.stdout.isatty() else as_csv_cell(value)


def _print_json(columns: Sequence[str], rows: Rows) -> None:
    names = distinct_names(columns)
    separator = "["
    for row in rows:
        print(separator, json.dumps(as_json(dict(zip(names, row, strict=True)))), sep="", end="")
        separator = ",\n "
    print("[]" if separator == "[" else "]")
