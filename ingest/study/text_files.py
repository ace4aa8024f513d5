"""Reading a text file that a user wrote."""

from pathlib import Path

from warehouse.errors import UserError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise UserError(
            "this file is not UTF-8 text.", where=f"{path}, line {line}", fix="save it as UTF-8."
        ) from error
    except OSError as error:
        raise UserError(
            f"this file cannot be read: {error.strerror}.",
            where=path,
            fix="check its path and its permissions.",
        ) from error
