"""Keeping text from running as a formula when a CSV file is opened in a spreadsheet."""

import re

_FORMULA = re.compile(r"'*\s*(?![-+]?\d*\.?\d+$)[=+\-@]")


def as_text_cell(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def from_text_cell(cell: str) -> str:
    """Undo `as_text_cell`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
