"""spaCy's small English model (MIT licence), which is not on PyPI and so is fetched once.

`python -m ingest.parsing.english` fetches it ahead of the first run.
"""

import asyncio
import tempfile
from collections.abc import Mapping
from pathlib import Path

import platformdirs

from warehouse.errors import StoppedError

NAME = "en_core_web_sm-3.8.0"
_PACKAGE = f"noarch/spacy-model-{NAME}-pyhd8ed1ab_0.conda"
_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"


def is_installed() -> bool:
    return _folder().exists()


def model_folder() -> Path:
    if not is_installed():
        _fetch()
    return _folder()


def model_files() -> dict[str, bytes]:
    """Return what `install` needs on another machine."""
    folder = model_folder()
    paths = filter(Path.is_file, folder.rglob("*"))
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def install(files: Mapping[str, bytes]) -> None:
    _folder().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_folder().parent) as unpacked:
        for name, content in files.items():
            (path := Path(unpacked, NAME, name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        _move_into_place(Path(unpacked, NAME))


def _folder() -> Path:
    return platformdirs.user_cache_path("promptcause") / NAME


def _move_into_place(unpacked: Path) -> None:
    try:
        unpacked.rename(_folder())
    except OSError:
        if not is_installed():  # Another process may have got there first.
            raise


def _fetch() -> None:
    from rattler import Channel, package_streaming
    from rattler.networking import Client

    folder, url = _folder(), Channel("conda-forge").base_url + _PACKAGE
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as unpacked:
        try:
            checksum = bytes.fromhex(_SHA256)
            asyncio.run(
                package_streaming.download_and_extract(Client(), url, Path(unpacked), checksum)
            )
        except Exception as error:  # rattler's errors share no narrower base.
            raise StoppedError(
                f"spaCy's English model (13 MB) could not be fetched: {error}",
                where=url,
                fix=f"run again with a network, or copy {folder} from a machine that has it.",
            ) from error
        _move_into_place(Path(unpacked, "site-packages", "en_core_web_sm", NAME))


if __name__ == "__main__":
    print(model_folder())
