"""Running dbt on a draft."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import filterfalse
from pathlib import Path
from typing import Any

from warehouse import dbt_cache
from warehouse.dictionary import DBT_PROJECT
from warehouse.draft import Draft, WorkingCopy
from warehouse.engine import MOST_OF_MEMORY, bounded_settings
from warehouse.errors import (
    CheckError,
    DiskFullError,
    OutOfMemoryError,
    UserError,
    tells_of_a_full_disk,
    tells_of_no_memory,
)
from warehouse.feature_sql import store_feature_sql
from warehouse.own_models import LINK_FOLDER, PACKAGE, WAY_BACK, link_own_models
from warehouse.schema import FILE_NAME
from warehouse.slim_imports import leaving_out

_QUIET = ("--log-level", "none", "--log-level-file", "none", "--no-write-json")
# Unit tests say nothing about one study's data.
_QUIET_BUILD = ("build", "--exclude-resource-type", "unit_test", *_QUIET)
_QUIET_RUN = ("run", *_QUIET, "--select")
_HOOK = "promptcause-on-run-end"  # It takes in a study's own columns.
_ABOUT_OWN_MODELS = re.compile(f"{re.escape(WAY_BACK)}|{_HOOK}|Error reading {PACKAGE}:")
_TRAIL_THROUGH_OUR_MACROS = re.compile(rf"\s*> (in|called by) |.*{_HOOK}|\s*$")


def project_files() -> list[Path]:
    sources = [
        path for part in ("models", "macros", "tests") for path in DBT_PROJECT.glob(f"{part}/**/*")
    ]
    return [path for path in [*sources, *DBT_PROJECT.glob("[!.]*.yml")] if path.is_file()]


def build_marts(draft: Draft) -> None:
    """Build every model and run its data tests."""
    nodes = [result.node for result in run_dbt(draft, _QUIET_BUILD).results]
    models = {node.unique_id: node for node in nodes if node.resource_type == "model"}
    store_feature_sql(draft.db, models)


def build_models(copy: WorkingCopy, selectors: Sequence[str]) -> None:
    """Build only some models, and run no test."""
    run_dbt(copy, (*_QUIET_RUN, " ".join(selectors)))


def run_dbt(draft: WorkingCopy, arguments: Sequence[str]) -> Any:
    """Run one dbt command, and return dbt's result. Raise unless it succeeded."""
    draft.close()
    study = draft.study_folder
    if link_own_models(study):
        # Here dbt's own partial parsing lasts between runs. It takes no `__` folder for a package.
        target, cache = study / LINK_FOLDER / "__target", None
    else:
        target = draft.folder / "dbt"
        # Another command's options, such as --vars, could change how the project parses.
        is_ours = arguments == _QUIET_BUILD or arguments[:-1] == _QUIET_RUN
        cache = dbt_cache.cache_file(project_files()) if is_ours else None

    limits = bounded_settings(draft.folder / FILE_NAME)
    outcome = _invoke(draft, arguments, target, cache, limits)
    # Not everything can be spilled. Our limit must not fail a build that the machine has room for.
    roomier = bounded_settings(draft.folder / FILE_NAME, memory_limit=MOST_OF_MEMORY)
    if any(map(tells_of_no_memory, _complaints(outcome))) and roomier != limits:
        outcome = _invoke(draft, arguments, target, cache, roomier)
    if not outcome.success:
        raise _explained(outcome, arguments, study)
    return outcome.result


def _invoke(
    draft: WorkingCopy,
    arguments: Sequence[str],
    target: Path,
    cache: Path | None,
    limits: Mapping[str, str],
) -> Any:
    with _environment(draft, target, limits):
        with leaving_out("rfc3987_syntax"):  # an optional grammar of jsonschema's
            from dbt.adapters.duckdb.connections import DuckDBConnectionManager
            from dbt.cli.main import dbtRunner

        manifest = cache and dbt_cache.load_manifest(cache)
        try:
            outcome = dbtRunner(manifest).invoke(list(arguments))
        finally:
            DuckDBConnectionManager.close_all_connections()  # dbt would keep the file locked.
    if cache and manifest is None and outcome.exception is None:
        dbt_cache.save_manifest(target, cache)
    return outcome


def _failed_nodes(outcome: Any) -> list[Any]:
    results = getattr(outcome.result, "results", [])
    return [each for each in results if each.status in ("error", "fail")]


def _complaints(outcome: Any) -> list[object]:
    return [outcome.exception, *(each.message for each in _failed_nodes(outcome))]


def _explained(outcome: Any, arguments: Sequence[str], study: Path) -> BaseException:
    if any(map(tells_of_a_full_disk, _complaints(outcome))):
        return DiskFullError(study)
    if any(map(tells_of_no_memory, _complaints(outcome))):
        return OutOfMemoryError()
    if outcome.exception is not None:
        if not isinstance(outcome.exception, Exception):
            return outcome.exception  # type: ignore[no-any-return]  # dbt catches Ctrl-C too.
        if _ABOUT_OWN_MODELS.search(str(outcome.exception)):
            return _own_models_error([str(outcome.exception)], study)
        return UserError(
            f"dbt could not run: {outcome.exception}",
            where=f"dbt {' '.join(arguments)}",
            fix="correct the command; `promptcause dbt DIR --help` lists dbt's commands.",
        )
    failed = _failed_nodes(outcome)
    if broken := [
        result.message
        for result in failed
        if result.status == "error"
        and (result.node.package_name == PACKAGE or _HOOK in result.node.name)
    ]:
        return _own_models_error(broken, study)
    failures = "".join(f"\n    {result.node.name}: {result.message}" for result in failed)
    return CheckError(
        f"dbt found a fault in the data.{failures}",
        where=study,
        fix="look at the named rows of `raw` with `promptcause sql`. Every reply is kept, and "
        "the marts and results are those of the last run that passed.",
    )


def _own_models_error(messages: list[str], study: Path) -> UserError:
    lines = "\n".join(messages).replace(WAY_BACK, "").split("\n")
    details = "".join(
        f"\n    {line}" for line in filterfalse(_TRAIL_THROUGH_OUR_MACROS.match, lines)
    )
    return UserError(
        f"the study's own dbt models cannot be used.{details}",
        where=study / "models",
        fix="correct the model or its YAML, and run again. Every reply is kept.",
    )


@contextmanager
def _environment(draft: WorkingCopy, target: Path, limits: Mapping[str, str]) -> Iterator[None]:
    """Point dbt at the draft, whatever the user's shell has set up for other dbt projects."""
    before = dict(os.environ)
    for name in [name for name in os.environ if name.startswith("DBT_")]:
        del os.environ[name]
    os.environ.update(
        PROMPTCAUSE_STUDY=str(draft.study_folder),
        PROMPTCAUSE_DRAFT=str(draft.folder),
        PROMPTCAUSE_MEMORY_LIMIT=limits["memory_limit"],
        PROMPTCAUSE_THREADS=limits["threads"],
        DBT_PROJECT_DIR=str(DBT_PROJECT),
        DBT_PROFILES_DIR=str(DBT_PROJECT),
        DBT_TARGET_PATH=str(target),
        DBT_LOG_PATH=str(draft.folder / "dbt"),
        DBT_SEND_ANONYMOUS_USAGE_STATS="false",
        # dbt's locks start a helper, which frees them if we are stopped, but with a warning.
        PYTHONWARNINGS="ignore:resource_tracker",
    )
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
