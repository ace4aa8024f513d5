"""The records in a problem file or folder, each with its place for error messages."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ingest.problems import apps
from ingest.problems.problem import BadRecordError
from ingest.study.record_files import ENDINGS, Record, read_record_file
from ingest.study.text_files import read_text
from warehouse.errors import UserError

# Written beside the rows by Hugging Face's `save_to_disk`.
_NOT_PROBLEMS = {"dataset_info.json", "dataset_dict.json", "state.json"}


def files_of(source: Path) -> list[Path]:
    """Return the files that the problems are read from."""
    if source.is_file():
        return [source]
    files = [
        path
        for path in sorted(source.rglob("*"))
        if path.is_file() and not any(part[0] == "." for part in path.relative_to(source).parts)
    ]
    if folders := {path.parent for path in files if path.name == apps.FOLDER_MARKER}:
        names = apps.FOLDER_FILES.values()
        return [path for path in files if path.parent in folders and path.name in names]
    return [p for p in files if p.name.lower().endswith(ENDINGS) and p.name not in _NOT_PROBLEMS]


def read_records(source: Path) -> Iterator[Record]:
    files = files_of(source)
    folders = [path.parent for path in files if path.name == apps.FOLDER_MARKER]
    for folder in folders:
        name = folder.name if source in (folder, *files[:1]) else folder.relative_to(source)
        yield str(folder), _read_folder(folder, str(name))
    for path in [] if folders else files:
        yield from read_record_file(path)


def _read_folder(folder: Path, problem_id: str) -> dict[str, Any]:
    paths = {field: folder / name for field, name in apps.FOLDER_FILES.items()}
    texts = {field: read_text(path) for field, path in paths.items() if path.exists()}
    try:
        return apps.folder_record(problem_id, texts)
    except BadRecordError as error:
        raise UserError(error.what, where=folder, fix=error.fix) from error
