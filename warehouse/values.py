"""Values as text, as JSON, and as cells of a CSV file."""

import decimal
import json
import math
import re
from collections.abc import Iterable

_FORMULA = re.compile(r"'*\s*(?![-+]?\d*\.?\d+$)[=+\-@]")


def as_text(value: object) -> str:
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(as_json(value), ensure_ascii=False)
    return str(value)


def as_json(value: object) -> object:
    if isinstance(value, dict):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, float | decimal.Decimal):
        return float(value) if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)


def as_csv_cell(value: object) -> str:
    if isinstance(value, str):
        return as_text_cell(value)
    return "" if value is None else as_text(value)


def as_text_cell(text: str) -> str:
    """Keep text from running as a formula when a CSV file is opened in a spreadsheet."""
    return "'" + text if _FORMULA.match(text) else text


def from_text_cell(cell: str) -> str:
    """Undo `as_text_cell`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def distinct_names(columns: Iterable[str]) -> list[str]:
    """Number the repeats, of which a join has many and an object or a data frame can hold none."""
    names: dict[str, None] = {}
    for column in columns:
        name, repeats = column, 0
        while name in names:
            repeats += 1
            name = f"{column}_{repeats}"
        names[name] = None
    return list(names)
