"""Reading one cell of an imported row as a name, a text or a number."""

import math
import re
from decimal import Decimal

from ingest.imports.messages import is_chat, joined
from ingest.limits import PROMPT
from ingest.problems.problem import storable
from warehouse.errors import BadInputError

_TRUTHS = {"true": 1.0, "false": 0.0}
_VERDICTS = _TRUTHS | {"yes": 1.0, "no": 0.0, "pass": 1.0, "fail": 0.0}
_VERDICTS |= {"passed": 1.0, "failed": 0.0}
_MISSING = {"", "na", "n/a", "nan", "null", "none", "#n/a"}
_NUMBER = re.compile(r"[-+]?(?:\d++[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?")
# A spreadsheet saves a cell as it shows it: 45%, $0.03, -€2 or 0,03 €.
_UNIT = re.compile(r"(?:^|(?<=^[-+]))([$€£¥])\s?|\s?([$€£¥%])$")
_COULD_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
NUMBER_FIX = "write plain numbers such as 1234.5, or true and false; leave a missing value empty."


def as_name(value: object) -> str:
    """Return an id, a model or a level as text, so that `007` stays `007` and `NA` stays `NA`."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    name = "" if value is None or value != value else str(value).strip()
    if not name or isinstance(value, list | dict):
        raise BadInputError(
            "is empty, or is not a single value", "fill it in, or take the row out."
        )
    return level_name(as_text(name) or "")


def level_name(name: str) -> str:
    """Spreadsheets write TRUE where Python writes True and JSON true."""
    return name.lower() if name.lower() in _TRUTHS else name


def as_text(value: object) -> str | None:
    if value is not None and not isinstance(value, str):
        raise BadInputError("is not text", "give one text in each row.")
    return value and storable(value).replace("\r\n", "\n").replace("\r", "\n")


def as_prompt(value: object) -> str | None:
    prompt = as_text(joined(value) if is_chat(value) else value)
    if prompt and len(prompt) > PROMPT.most:
        raise BadInputError(f"holds a prompt that is past the limit of {PROMPT}", PROMPT.fix)
    return prompt or None


def as_sample_number(value: object) -> int | None:
    number = NumberColumn().read(value)
    if number is not None and not (number.is_integer() and abs(number) < 2**53):
        raise BadInputError("is not a whole number", "number the samples, or take the column out.")
    return None if number is None else int(number)


class NumberColumn:
    """Reads a column's numbers, with a decimal point or a decimal comma but never both."""

    def __init__(
        self, low: float = -math.inf, high: float = math.inf, doubtful_marks: str = ","
    ) -> None:
        """`doubtful_marks` are those that could stand between thousands in this file."""
        self._low, self._high, self._doubtful_marks = low, high, set(doubtful_marks)
        self._marks: set[str] = set()
        self._units: set[str] = set()
        self.ambiguous: str | None = None
        """A value such as 1,234, for as long as no other shows its mark to be a decimal one."""
        self._has_decimals = False

    def read(self, value: object) -> float | None:
        if isinstance(value, str):
            value = self._parse(value.strip().lower().replace("\N{MINUS SIGN}", "-"))
        if value is None:
            return None
        if not isinstance(value, int | float | Decimal) or not -1e100 < value < 1e100:
            if value != value:
                return None
            raise BadInputError(f"holds {str(value)[:40]!r}, not a finite number", NUMBER_FIX)
        if not self._low <= value <= self._high:
            raise BadInputError(
                f"holds {value:g}, but the built-in metric runs from {self._low} to {self._high}",
                "rescale the column, or rename it to make it a metric of your own.",
            )
        return float(value)

    def _parse(self, text: str) -> float | None:
        if text in _VERDICTS or text in _MISSING:
            return _VERDICTS.get(text)
        written, found = text[:40], _UNIT.search(text)
        text, unit = _UNIT.sub("", text, count=1), (found[1] or found[2]) if found else ""
        if not _NUMBER.fullmatch(text):
            raise BadInputError(f"holds {written!r}, which is not a number", NUMBER_FIX)
        number = float(text.replace(",", "."))
        self._units.update([unit] if number else [])
        if len(self._units) > 1:  # Beside 45%, a bare 45 could be either.
            raise BadInputError(f"mixes units in its numbers, as in {written!r}", NUMBER_FIX)
        self._marks.update(mark for mark in ".," if mark in text)
        if len(self._marks) == 2:
            raise BadInputError(
                f"mixes points and commas in its numbers, as in {text!r}", NUMBER_FIX
            )
        if self._doubtful_marks.intersection(text):
            self._has_decimals |= not _COULD_BE_THOUSANDS.fullmatch(text)
            self.ambiguous = None if self._has_decimals else text
        return number / 100 if unit == "%" else number
