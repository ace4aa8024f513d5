"""The records in a problem file or folder, each with its place for error messages."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ingest.limits import NESTING
from ingest.problems import apps, tasks
from ingest.problems.checkers import checker_files
from ingest.study.record_files import ENDINGS, Record, read_record_file
from ingest.study.text_files import read_text
from warehouse.errors import UserError, located

# Written beside the rows by Hugging Face's `save_to_disk`.
_NOT_PROBLEMS = {"dataset_info.json", "dataset_dict.json", "state.json"}
_SHARED_FIXTURES = "conftest.py"
_IMPORTS_A_PROGRAM = re.compile(rb"\b(?:from|import) \.?solution\b")


def files_of(source: Path) -> list[Path]:
    """Return every file that the problems can be read from."""
    return sorted({*_record_files(source), *checker_files(folder_of(source))})


def folder_of(source: Path) -> Path:
    return source if source.is_dir() else source.parent


def read_records(source: Path) -> Iterator[Record]:
    files = _record_files(source)
    if task_folders := _task_folders(files):
        yield from _read_tasks(task_folders, source, files)
    elif folders := [path.parent for path in files if path.name == apps.FOLDER_MARKER]:
        yield from ((str(each), _read_folder(each, _id_of(each, source))) for each in folders)
    else:
        for path in files:
            yield from read_record_file(path)


def _record_files(source: Path) -> list[Path]:
    if source.is_file():
        return [source]
    files = sorted(_files_below(source))
    if task_folders := set(_task_folders(files)):
        _refuse_unmarked_tasks(files, task_folders)
        above = {parent for folder in task_folders for parent in folder.parents}
        return [
            path
            for path in files
            if not task_folders.isdisjoint(path.parents)
            or (path.name == _SHARED_FIXTURES and path.parent in above)
        ]
    if folders := {path.parent for path in files if path.name == apps.FOLDER_MARKER}:
        names = apps.FOLDER_FILES.values()
        return [path for path in files if path.parent in folders and path.name in names]
    return [p for p in files if p.name.lower().endswith(ENDINGS) and p.name not in _NOT_PROBLEMS]


def _files_below(source: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(source):
        with located(folder):
            NESTING.check(len(Path(folder).parts) - len(source.parts), "the nesting of folders")
        subfolders[:] = [name for name in subfolders if name[0] != "." and name != "__pycache__"]
        yield from filter(Path.is_file, (Path(folder, name) for name in names if name[0] != "."))


def _task_folders(files: list[Path]) -> list[Path]:
    """A prompt.md above other tasks, or where none has tests, is some other file."""
    folders = [path.parent for path in files if path.name == tasks.FOLDER_MARKER]
    above = {parent for folder in folders for parent in folder.parents}
    tested = {parent for path in files if tasks.is_test_file(path) for parent in path.parents}
    folders = [folder for folder in folders if folder not in above]
    return [] if tested.isdisjoint(folders) else folders


def _refuse_unmarked_tasks(files: list[Path], task_folders: set[Path]) -> None:
    for path in filter(tasks.is_test_file, files):
        if task_folders.isdisjoint(path.parents) and _IMPORTS_A_PROGRAM.search(path.read_bytes()):
            raise UserError(
                "these tests belong to no task, so they would never run.",
                where=path,
                fix=f"give their folder a {tasks.FOLDER_MARKER}, spelt so, and none in a folder "
                "below it; or move them out of `source`.",
            )


def _id_of(folder: Path, source: Path) -> str:
    is_itself = source in (folder, folder / apps.FOLDER_MARKER)
    return folder.name if is_itself else folder.relative_to(source).as_posix()


def _read_tasks(folders: list[Path], source: Path, files: list[Path]) -> Iterator[Record]:
    below: defaultdict[Path, list[Path]] = defaultdict(list)
    for path in files:
        for parent in path.parents:
            below[parent].append(path)
    known = set(files)
    for folder in folders:
        shared = known.intersection(parent / _SHARED_FIXTURES for parent in folder.parents)
        own = sorted([*shared, *below[folder]])
        root = folder.parent if folder == source else source
        yield str(folder), tasks.Folder(_id_of(folder, source), folder, own, root)


def _read_folder(folder: Path, problem_id: str) -> dict[str, Any]:
    paths = {field: folder / name for field, name in apps.FOLDER_FILES.items()}
    texts = {field: read_text(path) for field, path in paths.items() if path.exists()}
    with located(folder):
        return apps.folder_record(problem_id, texts)
