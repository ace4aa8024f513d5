"""The layouts that a problem's record can have, recognised from its fields."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ingest.problems import apps, codecontests, evalplus, humaneval, humaneval_x, mbpp, tasks
from ingest.problems.problem import Problem
from warehouse.errors import BadInputError


class Layout(NamedTuple):
    fields: tuple[str, ...]
    """Those that a record must have, starting with its id."""
    read: Callable[[str, dict[str, Any]], Problem]


LAYOUTS = {
    "HumanEval": Layout(humaneval.FIELDS, humaneval.read),
    "HumanEval-X": Layout(humaneval_x.FIELDS, humaneval_x.read),
    "EvalPlus": Layout(evalplus.FIELDS, evalplus.read),
    "MBPP": Layout(mbpp.FIELDS, mbpp.read),
    "sanitized MBPP": Layout(mbpp.SANITIZED_FIELDS, mbpp.read),
    "APPS": Layout(apps.FIELDS, apps.read),
    "raw APPS": Layout(("id", *apps.FIELDS[1:]), apps.read),
    "CodeContests": Layout(codecontests.FIELDS, codecontests.read),
}
_TASK_FOLDER = Layout(tasks.FIELDS, tasks.read)


def layout_of(record: dict[str, Any]) -> Layout:
    if isinstance(record, tasks.Folder):
        return _TASK_FOLDER
    missing = {
        name: [field for field in layout.fields if field not in record]
        for name, layout in LAYOUTS.items()
    }
    # HumanEval+ has all of HumanEval's fields, so the fit with the most fields wins.
    if fits := [layout for name, layout in LAYOUTS.items() if not missing[name]]:
        return max(fits, key=lambda layout: len(layout.fields))
    if {"description", "test_list"} <= record.keys():
        raise BadInputError(
            "this is MapCoder's layout, in which a call's arguments are flattened to text, so the "
            "number 1 cannot be told from the string '1' and right programs would fail.",
            "use the same problems in the APPS layout.",
        )
    nearest = min(missing, key=lambda name: len(missing[name]) / len(LAYOUTS[name].fields))
    known = "; ".join(f"{name}: {', '.join(each.fields)}" for name, each in LAYOUTS.items())
    raise BadInputError(
        f"this record is in no known layout. It is nearest to {nearest}, "
        f"but lacks {', '.join(f'`{field}`' for field in missing[nearest])}.",
        f"give it the fields of one layout ({known}).",
    )
