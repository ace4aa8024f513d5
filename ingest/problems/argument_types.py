"""Giving arguments back the types that JSON took from them, by the example of real calls."""

from contextlib import suppress
from typing import Any

_NUMBERS = (int, float, complex)


def with_types_of(calls: list[list[Any]], arguments: list[Any]) -> list[Any]:
    """Make a list a tuple or a set, and a text a number, where the example calls have one."""
    if not calls:
        return arguments
    return [
        _restored(argument, [call[place] for call in calls if place < len(call)])
        for place, argument in enumerate(arguments)
    ]


def _restored(value: Any, examples: list[Any], tuples_above: int = 0) -> Any:
    if isinstance(value, list):
        sequences = [each for each in examples if isinstance(each, list | tuple | set)]
        # Tuples within tuples go on being tuples, also deeper than any example goes.
        kind = type(sequences[0]) if sequences else tuple if tuples_above > 1 else list
        inner = [item for each in sequences for item in each]
        depth = tuples_above + 1 if kind is tuple else 0
        items = [_restored(v, inner, depth) if isinstance(v, list | dict) else v for v in value]
        with suppress(TypeError):  # A set cannot hold lists.
            return kind(items)
        return items
    if isinstance(value, dict):
        inner = [item for each in examples if isinstance(each, dict) for item in each.values()]
        return {key: _restored(item, inner) for key, item in value.items()}
    if isinstance(value, str) and examples and all(type(each) in _NUMBERS for each in examples):
        for number in _NUMBERS:
            with suppress(ValueError):
                return number(value)
    return value
