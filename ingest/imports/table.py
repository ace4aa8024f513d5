"""What every imported file becomes, whichever tool wrote it: rows of named cells."""

import functools
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from warehouse.errors import UserError
from warehouse.spool import Spool

PLAIN = "a table"
_MOST_NESTING = 3


class Row(NamedTuple):
    place: str
    cells: dict[str, Any]
    """By `column_key`."""
    observation: Hashable = None
    """Rows of one problem that share this had the same prompt, though the file lacks its text."""
    target: object = None
    """The expected answer, where ids may be mere positions and so could pair different problems."""


@dataclass
class Table:
    rows: list[Row] | Spool[Row]
    kind: str = PLAIN
    metrics: list[str] = field(default_factory=list)
    """The tool's own scores, which count unless the study lists others."""
    lower_is_better: list[str] = field(default_factory=list)
    factors: list[str] = field(default_factory=list)
    """What the tool itself varied. The first row has the reference levels."""
    notes: list[str] = field(default_factory=list)
    has_semicolons: bool = False
    """Such a file comes from where a point may mark thousands."""

    @functools.cached_property
    def columns(self) -> dict[str, None]:
        layouts = dict.fromkeys(tuple(row.cells) for row in self.rows)
        return dict.fromkeys(name for names in layouts for name in names)


@functools.lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """`Problem ID` is `problem_id`."""
    return "_".join(name.lower().split())


def cells_of(record: Mapping[str, Any]) -> dict[str, Any]:
    """Return a record's values by column. One inside an object is named like `metadata.style`."""
    is_nested = dict in map(type, record.values())
    named = [*record.items(), *flattened(record)] if is_nested else record.items()
    return {key: value for name, value in named if (key := column_key(name))}


def flattened(record: Mapping[str, Any], depth: int = _MOST_NESTING) -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict) and value and depth:
            yield from ((f"{name}.{key}", each) for key, each in flattened(value, depth - 1))
        else:
            yield name, value


def refuse_repeats(keys: Iterable[tuple[str, Hashable]]) -> None:
    """Stop at the first place whose key an earlier place has."""
    places: dict[Hashable, str] = {}
    for place, key in keys:
        if key in places:
            raise UserError(
                f"this sample is already at {places[key]}, and would count twice.",
                where=place,
                fix="take out the duplicate. If the rows are from two runs, give each run a file, "
                "or add a column that tells them apart.",
            )
        places[key] = place
