"""Keeping a folder's figures those of the last report, and touching no file that is not ours.

A list in the folder gives each file's hash, so one that a user has edited is no longer ours.
"""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from warehouse.errors import UserError

LIST_NAME = ".promptcause-figures"


def write_figures(folder: Path, contents: Mapping[str, str]) -> None:
    """Write these files, and remove an earlier report's others."""
    folder.mkdir(parents=True, exist_ok=True)
    listing, files = folder / LIST_NAME, {name: text.encode() for name, text in contents.items()}
    old = set(listing.read_text(errors="replace").splitlines()) if listing.exists() else set()
    new = {_entry(name, content) for name, content in files.items()}
    names = {entry.rpartition(" ")[2] for entry in old} | files.keys()
    present = sorted(path for path in folder.iterdir() if path.name in names)
    ours = [p for p in present if p.is_file() and _entry(p.name, p.read_bytes()) in old | new]
    # Asked of the file system, which may take a name in another case for the same one.
    taken = [folder / name for name in files if os.path.lexists(folder / name)]
    if foreign := [path for path in taken if path not in ours]:
        raise UserError(
            "this exists, and is not as an earlier report left it.",
            where=foreign[0],
            fix="move or delete it, or give --figures another folder.",
        )

    listing.write_text("".join(f"{entry}\n" for entry in sorted(old | new)))  # in case we stop
    for path in ours:
        path.unlink()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    listing.write_text("".join(f"{entry}\n" for entry in sorted(new)))


def _entry(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}"
