"""Running dbt on a draft."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from warehouse.dictionary import DBT_PROJECT
from warehouse.draft import Draft
from warehouse.errors import CheckError, UserError


def project_files() -> list[Path]:
    sources = [
        path for part in ("models", "macros", "tests") for path in DBT_PROJECT.glob(f"{part}/**/*")
    ]
    return [path for path in [*sources, DBT_PROJECT / "dbt_project.yml"] if path.is_file()]


def build_marts(draft: Draft) -> None:
    """Build every model and run its data tests. Unit tests say nothing about one study's data."""
    run_dbt(draft, ["build", "--log-level", "none", "--exclude-resource-type", "unit_test"])


def run_dbt(draft: Draft, arguments: Sequence[str]) -> None:
    """Run one dbt command, and raise unless it succeeded."""
    draft.close()
    with _environment(draft.folder):
        from dbt.adapters.duckdb.connections import DuckDBConnectionManager
        from dbt.cli.main import dbtRunner

        try:
            outcome = dbtRunner().invoke(list(arguments))
        finally:
            DuckDBConnectionManager.close_all_connections()  # dbt would keep the file locked.

    if outcome.exception is not None:
        if not isinstance(outcome.exception, Exception):
            raise outcome.exception  # dbt catches Ctrl-C too.
        raise UserError(
            f"dbt could not run: {outcome.exception}",
            where=f"dbt {' '.join(arguments)}",
            fix="correct the command; `promptcause dbt DIR --help` lists dbt's commands.",
        )
    if not outcome.success:
        failures = [
            f"\n    {result.node.name}: {result.message}"
            for result in getattr(outcome.result, "results", [])
            if result.status in ("error", "fail")
        ]
        raise CheckError(
            f"dbt found a fault in the data.{''.join(failures)}",
            where=draft.folder.parent,
            fix="look at the named rows of `raw` with `promptcause sql`. Every reply is kept, and "
            "the marts and results are those of the last run that passed.",
        )


@contextmanager
def _environment(draft_folder: Path) -> Iterator[None]:
    """Point dbt at the draft, whatever the user's shell has set up for other dbt projects."""
    before = dict(os.environ)
    for name in [name for name in os.environ if name.startswith("DBT_")]:
        del os.environ[name]
    os.environ.update(
        PROMPTCAUSE_STUDY=str(draft_folder),
        DBT_PROJECT_DIR=str(DBT_PROJECT),
        DBT_PROFILES_DIR=str(DBT_PROJECT),
        DBT_TARGET_PATH=str(draft_folder / "dbt"),
        DBT_LOG_PATH=str(draft_folder / "dbt"),
        DBT_SEND_ANONYMOUS_USAGE_STATS="false",
    )
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
