"""Reading a text file that a user wrote."""

from pathlib import Path

from ingest.limits import PROMPT, TEXT, WHOLE_FILE, Limit
from warehouse.errors import UserError, located


def read_text(path: Path, limit: Limit = WHOLE_FILE) -> str:
    try:
        with located(path), path.open("rb") as file:
            limit.check(size := path.stat().st_size, "this file")
            content = file.read(size or limit.most + 1)  # A pipe has no size.
            limit.check(len(content), "this file")
        return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        in_excel = ' Excel calls that "CSV UTF-8".' * (path.suffix.lower() in (".csv", ".tsv"))
        raise UserError(
            "this file is not UTF-8 text.",
            where=f"{path}, line {line}",
            fix=f"save it as UTF-8.{in_excel}",
        ) from error
    except OSError as error:
        raise UserError(
            f"this file cannot be read: {error.strerror}.",
            where=path,
            fix="check its path and its permissions.",
        ) from error


def read_prompt(path: Path) -> str:
    """Read a text that a model will be sent."""
    text = read_text(path, TEXT)
    with located(path):
        PROMPT.check(len(text), "this text")
    return text
