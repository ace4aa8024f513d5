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


@functools.cache
def built_in_columns() -> dict[str, str]:
    """Map each built-in name to its kind, `metric` or `feature`."""
    return {
        column["name"]: column["config"]["meta"]["kind"]
        for path in DBT_PROJECT.glob("models/**/*.yml")
        for model in yaml.load(path.read_text("utf-8"), yaml.CSafeLoader).get("models", [])
        for column in model.get("columns", [])
        if "kind" in column.get("config", {}).get("meta", {})
    }
