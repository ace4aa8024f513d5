"""`where` under [problems]: which records have the values that a study lists."""

import re
from collections.abc import Mapping
from typing import Any

from warehouse.errors import UserError

_WHOLE_NUMBER = re.compile(r"\A(-?\d+)\.0\Z")


class Filter:
    def __init__(self, where: Mapping[str, list[str]]) -> None:
        self._wanted = {
            field: {_plain(value): value for value in values} for field, values in where.items()
        }
        self._seen: dict[str, dict[str, str]] = {field: {} for field in where}

    def admits(self, record: Mapping[str, Any]) -> bool:
        n_met = 0
        for field, wanted in self._wanted.items():
            if record.get(field) is not None:
                value = str(record[field])
                self._seen[field].setdefault(plain := _plain(value), value[:40])
                n_met += plain in wanted
        return n_met == len(self._wanted)

    def refuse_unseen_values(self) -> None:
        """Call it after the last record: a misspelt value would leave its problems out unsaid."""
        for field, wanted in self._wanted.items():
            if unseen := wanted.keys() - self._seen[field].keys():
                seen = ", ".join(sorted(self._seen[field].values())[:10])
                fix = f"use values that occur, such as: {seen}." if seen else "use another field."
                raise UserError(
                    f"no problem has {field} = {wanted[min(unseen)]!r}.",
                    where=f"study.toml, key problems.where.{field}",
                    fix=fix,
                )


def _plain(value: str) -> str:
    """`Easy` is `easy`, and `800.0`, as pandas writes a column with gaps, is `800`."""
    return _WHOLE_NUMBER.sub(r"\1", value.strip().casefold())
