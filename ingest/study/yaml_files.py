"""Holding a user's YAML file to the limits, before another tool reads it."""

from pathlib import Path

import yaml

from ingest.limits import NESTING, TEXT
from warehouse.errors import located


def check_yaml_file(path: Path) -> None:
    """Any other fault is for that tool to explain."""
    too_deep, depth = NESTING.error("the nesting of this file"), 0
    with located(path), path.open("rb") as file:
        TEXT.check(path.stat().st_size, "this file")
        try:
            for event in yaml.parse(file, yaml.CSafeLoader):
                depth += isinstance(event, yaml.CollectionStartEvent)
                depth -= isinstance(event, yaml.CollectionEndEvent)
                if depth > NESTING.most:
                    raise too_deep
        except yaml.YAMLError as error:
            if "nesting depth" in str(error):  # libyaml looks ahead, and has a limit of its own.
                raise too_deep from None
