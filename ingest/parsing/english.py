"""spaCy's small English model (MIT licence), which is not on PyPI and so is fetched once.

`python -m ingest.parsing.english` fetches it ahead of the first run.
"""

import asyncio
import tempfile
from pathlib import Path

import platformdirs

from warehouse.errors import StoppedError

NAME = "en_core_web_sm-3.8.0"
_PACKAGE = f"noarch/spacy-model-{NAME}-pyhd8ed1ab_0.conda"
_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"


def model_folder() -> Path:
    folder = platformdirs.user_cache_path("promptcause") / NAME
    if not folder.exists():
        _fetch(folder)
    return folder


def _fetch(folder: Path) -> None:
    from rattler import Channel, package_streaming
    from rattler.networking import Client

    url = Channel("conda-forge").base_url + _PACKAGE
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
        if not folder.exists():  # Another study may have fetched it meanwhile.
            Path(unpacked, "site-packages", "en_core_web_sm", NAME).rename(folder)


if __name__ == "__main__":
    print(model_folder())
