"""Keys of all that decides a measurement, apart from the programs themselves."""

import functools
import importlib.metadata
import sys
from pathlib import Path

from ingest.languages.registry import LANGUAGES
from ingest.problems.problem import Problem
from ingest.study.settings import Metrics
from warehouse.keys import key_of

VERSION = 1
"""Raise this when a change could give a stored program another measurement."""


def rule_files(language: str, settings: Metrics) -> list[Path]:
    """Our security rules for a language, followed by the user's."""
    ours = LANGUAGES[language].security_rules
    return [ours, *settings.semgrep_rules] if ours else list(settings.semgrep_rules)


class Contexts:
    def __init__(self, settings: Metrics) -> None:
        self._rules = {
            language: key_of(sorted(p.read_bytes().hex() for p in rule_files(language, settings)))
            for language in LANGUAGES
        }

    def of(self, problem: Problem) -> dict[str, str]:
        """Return the problem's columns in `raw.problems`."""
        language = problem.language
        tools = key_of(VERSION, _key_of_tools(language))
        return {
            "language": language,
            "code_context": tools,
            "scan_context": key_of(tools, self._rules[language]),
            "similarity_context": key_of(tools, problem.references),
        }


def tool_versions(language: str) -> dict[str, str]:
    packages = ("tree-sitter", "sacrebleu", "semgrep", *LANGUAGES[language].packages)
    return {package: importlib.metadata.version(package) for package in packages}


@functools.cache
def _key_of_tools(language: str) -> str:
    return key_of(language, sys.version_info[:2], list(tool_versions(language).values()))
