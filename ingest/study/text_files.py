"""Reading a text file that a user wrote."""

from collections.abc import Iterator
from pathlib import Path

from ingest.limits import PROMPT, TEXT, WHOLE_FILE, Limit
from warehouse.errors import UserError, located

_BYTES_IN_A_PIECE = 4 << 20


def read_text(path: Path, limit: Limit = WHOLE_FILE) -> str:
    return "".join(read_pieces(path, limit))


def read_pieces(path: Path, limit: Limit = WHOLE_FILE) -> Iterator[str]:
    """Yield the text some whole lines at a time, with every line's end as `\\n`."""
    n_bytes = n_lines = 0
    try:
        with located(path), path.open("rb") as file:
            limit.check(path.stat().st_size, "this file")
            while piece := file.read(_BYTES_IN_A_PIECE) + file.readline(limit.most):
                encoding = "utf-8" if n_bytes else "utf-8-sig"
                limit.check(n_bytes := n_bytes + len(piece), "this file")  # A pipe has no size.
                yield piece.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
                n_lines += piece.count(b"\n")
    except UnicodeDecodeError as error:
        line = n_lines + error.object[: error.start].count(b"\n") + 1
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
