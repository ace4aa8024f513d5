"""`promptcause init`: a new study folder."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from warehouse.errors import UserError

STARTER = Path(__file__).parent.parent / "starter"


def start_study(folder: Path) -> Path:
    """Copy the starter files, and return the study file's path."""
    copy_study([STARTER / "problems.jsonl", STARTER / "study.toml"], folder)
    return folder / "study.toml"


def copy_study(files: Sequence[Path], folder: Path) -> None:
    """Copy a bundled study's files, never over an existing one."""
    for path in filter(Path.exists, (folder / file.name for file in files)):
        raise UserError("another study is here already.", where=path, fix="name a new folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in files:
            shutil.copyfile(file, folder / file.name)
    except OSError as error:
        raise UserError(
            f"the study cannot be written: {error.strerror}.",
            where=folder,
            fix="name another folder.",
        ) from error
