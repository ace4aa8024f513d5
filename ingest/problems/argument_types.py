"""Giving arguments back the types that JSON took from them, by the example of real calls."""

from contextlib import suppress
from typing import Any

_SEQUENCES = (list, tuple, set)


def with_types_of(calls: list[list[Any]], arguments: list[Any]) -> list[Any]:
    """Make a list a tuple or a set, and a text a number, where the example calls have one."""
    if not calls:
        return arguments
    return [
        _restored(argument, [call[place] for call in calls if place < len(call)])
        for place, argument in enumerate(arguments)
    ]


def _restored(value: Any, examples: list[Any]) -> Any:
    if isinstance(value, list):
        sequences = [each for each in examples if isinstance(each, _SEQUENCES)]
        if not sequences:
            return value
        inner = [item for each in sequences for item in each]
        items = [
            _restored(item, inner) if isinstance(item, list | dict) else item for item in value
        ]
        with suppress(TypeError):  # A set cannot hold lists.
            return type(sequences[0])(items)
        return items
    if isinstance(value, dict):
        inner = [item for each in examples if isinstance(each, dict) for item in each.values()]
        return {key: _restored(item, inner) for key, item in value.items()}
    if (
        isinstance(value, str)
        and examples
        and all(type(e) in (int, float, complex) for e in examples)
    ):
        for number in (int, float, complex):
            with suppress(ValueError):
                return number(value)
    return value
