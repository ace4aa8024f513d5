"""A choice of levels as text that a user can take away."""

from collections.abc import Mapping
from typing import NamedTuple

import duckdb

from ingest.experiment.coder_prompt import apply_templates
from ingest.experiment.rephrasing import standing_instruction
from ingest.study.factors import Wording


class Texts(NamedTuple):
    instruction: str | None
    system: str | None
    template: str | None


def texts_of(db: duckdb.DuckDBPyConnection, levels: Mapping[str, str]) -> Texts:
    """They come from the marts, so that a bare warehouse has them too."""
    used = [
        row
        for row in db.sql("from marts.factors order by rowid").to_arrow_table().to_pylist()
        if levels.get(row["factor"], row["is_reference"] and row["level"]) == row["level"]
    ]
    set_here = [row for row in used if not row["is_reference"]]
    instructions = [row["wording"] or "" for row in set_here if row["kind"] == "intention"]
    is_rephrased = any(row["kind"] in ("intention", "rephrased") for row in set_here)
    templates = [
        # For people to read, `wording` begins with the system message.
        Wording(row["wording"].removeprefix(f"System: {row['system']}\n\n"), row["system"])
        for row in used
        if row["kind"] == "template"
    ]
    system, template = apply_templates("{prompt}", templates)
    instruction = standing_instruction(instructions) if is_rephrased else None
    return Texts(instruction, system, template if templates else None)
