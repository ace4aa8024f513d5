"""The row of `raw.runs` that every writer's replies and spending belong to."""

import importlib.metadata
import json
import platform
import uuid

import duckdb

from ingest.experiment.ledger import now
from ingest.study.loading import Study
from warehouse.tables import insert

_RECORDED_PACKAGES = {
    *("promptcause", "duckdb", "dbt-core", "dbt-duckdb", "spacy", "numpy", "scipy", "jax"),
    *("black", "sacrebleu", "semgrep", "tree-sitter", "tree-sitter-python"),
    *("tree-sitter-cpp", "tree-sitter-javascript"),
    *("dibs-lib", "econml", "openai", "torch", "transformers"),
}


def record_run(db: duckdb.DuckDBPyConnection, study: Study) -> str:
    installed = {
        each.name.lower().replace("_", "-"): each for each in importlib.metadata.distributions()
    }
    versions = {
        name: installed[name].version for name in sorted(_RECORDED_PACKAGES & installed.keys())
    }
    row = {
        "run_id": uuid.uuid4().hex,
        "started_at": now(),
        "study_text": study.text,
        "versions": json.dumps({"python": platform.python_version(), **versions}),
    }
    insert(db, "raw.runs", [row])
    return str(row["run_id"])
