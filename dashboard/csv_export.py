"""A table as CSV that is safe to open in a spreadsheet."""

import pandas as pd

from warehouse.values import as_text_cell


def to_csv(table: pd.DataFrame) -> str:
    cells = table.astype(object).map(lambda c: as_text_cell(c) if isinstance(c, str) else c)
    # With this ending, a lone carriage return is quoted too, and cannot start a row.
    text: str = cells.to_csv(index=False, lineterminator="\r\n")
    return text
