"""Fill the manual's reference blocks from the real parser and dbt's YAML: `make docs`.

A block stands between `<!-- generated: NAME -->` and `<!-- end -->`, and NAME is a key of `blocks`.
"""

import argparse
import functools
import re
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import yaml

from promptcause.cli.parser import build_parser
from warehouse.dictionary import DBT_PROJECT

PAGES = sorted(Path(__file__).parent.glob("*.md"))

_WIDTH = 100
_BLOCK = re.compile(r"(<!-- generated: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)
_WORD_OF_USAGE = re.compile(r"\[[^]]*\]|-\S+ [A-Z{]\S*|\S+")  # An option keeps its value.


def filled(text: str) -> str:
    return _BLOCK.sub(lambda block: f"{block[1]}{blocks()[block[2]]}\n{block[3]}", text)


@functools.cache
def blocks() -> dict[str, str]:
    marts, families = _models("marts"), _models("features")
    metrics = [each for mart in marts for each in mart["columns"] if _marks(each).get("kind")]
    return {
        **{f"usage of {name}": _usage(parser) for name, parser in _commands().items()},
        "marts": "\n\n".join(map(_mart, marts)),
        "metrics": _table(("Metric", "Is", "Better"), map(_metric, metrics)),
        "features": "\n\n".join(map(_family, families)),
    }


def _commands() -> dict[str, argparse.ArgumentParser]:
    (commands,) = (a for a in build_parser()._actions if isinstance(a, argparse._SubParsersAction))
    return dict(commands.choices)


def _usage(parser: argparse.ArgumentParser) -> str:
    """Wrapped here, since argparse's own wrapping depends on the terminal and Python's version."""
    usage = " ".join(parser.format_usage().removeprefix("usage:").replace("[-h]", "").split())
    lines = [""]
    for word in _WORD_OF_USAGE.findall(usage):
        if len(lines[-1] + word) >= _WIDTH:
            lines.append("    ")
        lines[-1] += f"{word} "
    return "\n".join(["```text", *map(str.rstrip, lines), "```"])


def _models(folder: str) -> list[dict[str, Any]]:
    files = (DBT_PROJECT / "models" / folder).glob("*.yml")
    contents = (yaml.load(file.read_text("utf-8"), yaml.CSafeLoader) for file in files)
    models = (model for content in contents for model in content.get("models", []))
    return sorted(models, key=lambda model: model["name"])


def _marks(column: dict[str, Any]) -> dict[str, str]:
    return dict(column.get("config", {}).get("meta", {}))


def _mart(model: dict[str, Any]) -> str:
    plain = [column for column in model["columns"] if not _marks(column).get("kind")]
    rows = [(f"`{column['name']}`", column["description"]) for column in plain]
    if len(plain) < len(model["columns"]):
        rows.append(("Each metric", "See [Code metrics](metrics.md)."))
    return _section(f"`marts.{model['name']}`", model, _table(("Column", "Holds"), rows))


def _metric(column: dict[str, Any]) -> tuple[str, ...]:
    better = _marks(column).get("good_direction", "neither")
    return f"`{column['name']}`", column["description"], better


def _family(model: dict[str, Any]) -> str:
    features = [column for column in model["columns"] if _marks(column).get("kind")]
    rows = [(f"`{each['name']}`", _marks(each)["label"], each["description"]) for each in features]
    title = model["name"].replace("_", " ").capitalize()
    return _section(title, model, _table(("Feature", "Label", "Is"), rows))


def _section(title: str, model: dict[str, Any], table: str) -> str:
    return f"## {title}\n\n{textwrap.fill(model['description'], _WIDTH)}\n\n{table}"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(
        "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in row) + " |"
        for row in (header, ["---"] * len(header), *rows)
    )


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(filled(page.read_text("utf-8")), "utf-8")
