"""The parsed dbt project, kept between runs and shared by all studies without models of their own.

Parsing is most of a small build. dbt's own partial parsing starts over for each new warehouse path.
"""

import importlib.metadata
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

from warehouse.keys import key_of, key_of_files

_KEPT_SECONDS = 30 * 24 * 3600


def cache_file(project_files: Iterable[Path]) -> Path:
    packages = ("dbt-core", "dbt-adapters", "dbt-duckdb")
    key = key_of(key_of_files(project_files), list(map(importlib.metadata.version, packages)))
    return platformdirs.user_cache_path("promptcause") / "dbt" / f"{key}.msgpack"


def load_manifest(path: Path) -> Any:
    """Return the parsed project, or None if it must be parsed again."""
    from dbt.contracts.graph.manifest import Manifest

    try:
        manifest = Manifest.from_msgpack(path.read_bytes())
    except Exception:  # Whatever is wrong with the file, parsing mends it.
        return None
    manifest.build_flat_graph()
    return manifest


def save_manifest(target_folder: Path, path: Path) -> None:
    """Keep what dbt has just parsed. Without a writable cache, builds are merely slower."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes((target_folder / "partial_parse.msgpack").read_bytes())
        partial.replace(path)
        for other in path.parent.iterdir():
            if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                other.unlink()
