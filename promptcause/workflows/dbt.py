"""`promptcause dbt`: any dbt command, as the study's one writer."""

from collections.abc import Sequence
from pathlib import Path

from ingest.study.loading import study_folder
from warehouse.dbt import run_dbt
from warehouse.draft import Draft
from warehouse.locks import writer_lock
from warehouse.reading import find_warehouse


def run_dbt_on_study(target: Path, arguments: Sequence[str]) -> None:
    folder = study_folder(target)
    find_warehouse(folder)
    with writer_lock(folder), Draft(folder) as draft:
        draft.publish(lambda: run_dbt(draft, arguments))
