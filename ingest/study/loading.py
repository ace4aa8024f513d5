"""Reading study.toml, and turning the first thing wrong with it into one clear message."""

import re
import tomllib
import typing
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ingest.limits import DIGITS, NESTING, TEXT, check_value
from ingest.study.factors import Factor, designed_factors
from ingest.study.rules import check_rules
from ingest.study.settings import Settings
from ingest.study.suggestions import suggest
from ingest.study.text_files import read_text
from warehouse.errors import BadInputError, UserError, located

STUDY_FILE = "study.toml"

_KEY_OF_TOO_MANY_PARTS = re.compile(
    r"(?m)(?:^|[{,])[ \t\[]*+"
    rf"""(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){{{NESTING.most}}}"""
)
_EXPECTED = {
    "int_type": "a whole number, without quotes",
    "float_type": "a number, without quotes",
    "bool_type": "true or false, without quotes",
    "string_type": "text in quotes",
    "path_type": "a path in quotes",
    "list_type": "a list in square brackets; a section that can repeat is written [[like_this]]",
    "dict_type": 'a table, such as { name = "value" }',
    "model_type": "a table: [section] with single brackets, or { key = value }",
}


@dataclass(frozen=True)
class Study:
    folder: Path
    text: str
    settings: Settings
    factors: tuple[Factor, ...]
    """Those of our own design. Imported factors are known only once the imports are read."""


def study_folder(target: Path) -> Path:
    """Return the folder of the study that a user named, by its folder or by its study file."""
    folder = (target.parent if target.name == STUDY_FILE else target).absolute()
    if not (folder / STUDY_FILE).is_file():
        raise UserError(
            f"there is no {STUDY_FILE} here.",
            where=target,
            fix=f"name a folder that holds a {STUDY_FILE}.",
        )
    return folder


def load_study(target: Path) -> Study:
    folder = study_folder(target)
    path = folder / STUDY_FILE
    text = read_text(path, TEXT)
    with located(path):
        settings = _validated(_document(text, path), folder)
        factors = designed_factors(settings)
        check_rules(settings, factors)
    return Study(folder, text, settings, factors)


def _document(text: str, path: Path) -> dict[str, Any]:
    too_deep = NESTING.error("the nesting of this file")
    if _KEY_OF_TOO_MANY_PARTS.search(text):  # tomllib takes quadratic time and memory for one.
        raise too_deep
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(error, path, text) from error
    except RecursionError:
        raise too_deep from None
    except ValueError:
        raise DIGITS.error("a number in this file") from None
    check_value(document, "this file")
    return document


def _syntax_error(error: tomllib.TOMLDecodeError, path: Path, text: str) -> UserError:
    place = re.search(r"line (\d+), column (\d+)", str(error))
    culprit = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    fix = "correct that line. Text goes in straight quotes, and paths take forward slashes."
    if not culprit.isascii():  # Text copied from a web page has some that cannot be seen.
        fix = f"retype the {unicodedata.name(culprit, 'character').lower()} there, or {fix}"
    where = f"{path}, line {place[1]}" if place else path
    return UserError(f"this is not valid TOML: {error}.", where=where, fix=fix)


def _validated(document: dict[str, Any], folder: Path) -> Settings:
    try:
        return Settings.model_validate(document, context={"folder": folder})
    except ValidationError as error:
        # A misspelt key is also reported as a missing one, and the spelling is the cause.
        fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        key = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in fault["loc"])
        raise BadInputError(*_explained(fault), key.lstrip(".")) from None


def _explained(fault: Mapping[str, Any]) -> tuple[str, str]:
    """Say what is wrong and what to do. The value is never repeated: it might be a key."""
    *section, name = fault["loc"]
    if isinstance(cause := fault.get("ctx", {}).get("error"), BadInputError):
        return cause.what, cause.fix
    if fault["type"] == "extra_forbidden":
        return f"unknown key `{name}`.", suggest(name, _keys_of(section))
    if fault["type"] == "missing":
        return f"the key `{name}` is missing.", "add it."
    if fault["type"] == "string_too_short":
        return f"`{name}` is empty.", "fill it in, or take out a section that you do not need."
    if fault["type"] in _EXPECTED:
        return "this value has the wrong type.", f"write {_EXPECTED[fault['type']]}."
    return "this value is not allowed.", fault["msg"].replace("Input should be", "make it") + "."


def _keys_of(section: Sequence[str | int]) -> list[str]:
    kind: Any = Settings
    for step in section:
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            kind = kind.model_fields[str(step)].annotation
            options = typing.get_args(kind)
            kind = options[0] if type(None) in options else kind
        else:  # A list's item, or a table's value.
            kind = typing.get_args(kind)[-1]
    return list(kind.model_fields)
