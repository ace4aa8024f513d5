"""`promptcause init`: a new study folder."""

import shutil
from pathlib import Path

from warehouse.errors import UserError

STARTER = Path(__file__).parent.parent / "starter"


def start_study(folder: Path) -> Path:
    """Copy the starter files, never over an existing one, and return the study file's path."""
    names = ("problems.jsonl", "study.toml")
    for path in (folder / name for name in names if (folder / name).exists()):
        raise UserError("this file exists already.", where=path, fix="name a new folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in names:
            shutil.copyfile(STARTER / name, folder / name)
    except OSError as error:
        raise UserError(
            f"the study cannot be written: {error.strerror}.",
            where=folder,
            fix="name another folder.",
        ) from error
    return folder / "study.toml"
