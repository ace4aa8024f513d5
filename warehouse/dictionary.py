"""The names of the built-in metrics and features, read from their one definition in dbt's YAML."""

import functools
from pathlib import Path

import yaml

# A wheel holds the dbt project inside this package; a checkout holds it at the top level.
_PACKAGED = Path(__file__).parent / "dbt_project"
DBT_PROJECT = _PACKAGED if _PACKAGED.exists() else Path(__file__).parent.parent / "dbt"

_PROJECT_FILE = yaml.load((DBT_PROJECT / "dbt_project.yml").read_text("utf-8"), yaml.CSafeLoader)

FIXED_COLUMNS: tuple[str, ...] = tuple(_PROJECT_FILE["vars"]["fixed_columns"])
"""Names that stand beside the factors and metrics, in a mart or in an imported table."""


def built_in_columns() -> dict[str, str]:
    """Map each built-in name to its kind, `metric` or `feature`."""
    return {name: marks["kind"] for name, marks in built_in_marks().items()}


@functools.cache
def built_in_marks() -> dict[str, dict[str, str]]:
    """Map each built-in name to its `kind` and `label`, and any `good_direction` and `unit`."""
    return {
        column["name"]: column["config"]["meta"]
        for path in DBT_PROJECT.glob("models/**/*.yml")
        for model in yaml.load(path.read_text("utf-8"), yaml.CSafeLoader).get("models", [])
        for column in model.get("columns", [])
        if "kind" in column.get("config", {}).get("meta", {})
    }
