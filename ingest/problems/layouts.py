"""The layouts that a problem's record can have, recognised from its fields."""

from typing import Any, Protocol

from ingest.problems import apps, humaneval, humaneval_x
from ingest.problems.problem import BadRecordError, Problem


class Layout(Protocol):
    @property
    def ID_FIELD(self) -> str: ...
    @property
    def FIELDS(self) -> tuple[str, ...]: ...
    def read(self, problem_id: str, record: dict[str, Any]) -> Problem: ...


LAYOUTS: dict[str, Layout] = {"HumanEval": humaneval, "HumanEval-X": humaneval_x, "APPS": apps}


def layout_of(record: dict[str, Any]) -> Layout:
    missing = {
        name: [field for field in layout.FIELDS if field not in record]
        for name, layout in LAYOUTS.items()
    }
    nearest = min(missing, key=lambda name: len(missing[name]) / len(LAYOUTS[name].FIELDS))
    if missing[nearest]:
        known = "; ".join(f"{name}: {', '.join(each.FIELDS)}" for name, each in LAYOUTS.items())
        raise BadRecordError(
            f"this record is in no known layout. It is nearest to {nearest}, "
            f"but lacks {', '.join(f'`{field}`' for field in missing[nearest])}.",
            f"give it the fields of one layout ({known}).",
        )
    return LAYOUTS[nearest]
