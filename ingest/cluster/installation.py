"""All that a node must share with the writer's machine, which is where results get their keys."""

import importlib.metadata
import platform
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from ingest.grading.commands import toolchain_of
from ingest.grading.interpreter import describe_interpreter
from ingest.languages.registry import LANGUAGES
from ingest.measuring.contexts import tool_versions
from ingest.study.settings import Grading
from warehouse.keys import key_of_files

_OUR_CODE = Path(__file__).parents[1]
_SOURCES = {".py", ".yml", ".hpp", ".cjs"}
_WORD = re.compile(r"\(\d+, \d+, \d+\)|[^\s'\[\](),]+")  # A Python version is one word.
_MOST_WORDS_SHOWN = 5


def describe(settings: Grading, languages: Iterable[str]) -> dict[str, str]:
    sources = [path for path in _OUR_CODE.rglob("*") if path.suffix in _SOURCES]
    tools = {name: importlib.metadata.version(name) for name in ("spacy", "thinc")}
    toolchains = {}
    for language in languages:
        tools |= tool_versions(language)
        if language != "python":
            title = f"toolchain for {LANGUAGES[language].title}"
            toolchains[title] = toolchain_of(language).description
    return {
        "build of promptcause": key_of_files(sources, _OUR_CODE),
        "kind of processor": platform.machine(),
        **{f"version of {name}": version for name, version in tools.items()},
        "interpreter or packages for the programs": describe_interpreter(settings),
        **toolchains,
    }


def first_difference(here: Mapping[str, str], there: Mapping[str, str]) -> str | None:
    for part, ours in here.items():
        if (theirs := there.get(part, "")) != ours:
            return f"{part} (only there: {_only(theirs, ours)}; only here: {_only(ours, theirs)})"
    return None


def _only(one: str, other: str) -> str:
    words = sorted(set(_WORD.findall(one)) - set(_WORD.findall(other)))
    shown = [word.removesuffix(".dist-info") for word in words[:_MOST_WORDS_SHOWN]]
    return ", ".join(shown) + ", ..." * (len(words) > len(shown)) or "nothing"
