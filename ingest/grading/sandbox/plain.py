"""Plain values, and their JSON form for leaving the sandbox. Nothing else gets out."""

from __future__ import annotations

import sys
from collections import Counter, OrderedDict, defaultdict
from typing import Any

_SCALARS = {type(None), bool, int, float, str}
_DICTS = {dict, Counter, OrderedDict, defaultdict}
_AS_SCALAR: dict[type, Any] = {int: int.__int__, float: float.__float__, str: str.__str__}
_BUILDERS: dict[str, Any] = {
    "tuple": tuple,
    "set": frozenset,
    "dict": dict,
    "bytes": bytes.fromhex,
    "complex": complex,
    "long": lambda digits: int(digits, 16),
}
# Decimal digits take quadratic time to read, and the reader has no time limit.
MAX_DECIMAL_DIGITS = 40
_LONG = 10 ** (MAX_DECIMAL_DIGITS - 1)
_STRANGERS = (object(), -8_675_309_123_457, "\0 not an answer", ["\0 not an answer"])


class NotPlainError(Exception):
    pass


def encode(value: Any) -> Any:
    kind: Any = type(value)
    if kind is int and abs(value) >= _LONG:
        return {"long": hex(value)}
    if kind in _SCALARS:
        return value
    if kind is list:
        return value if len(value) > 4 and _is_flat(value) else [encode(item) for item in value]
    if issubclass(kind, tuple) and kind.__eq__ is tuple.__eq__:  # Named tuples too.
        return {"tuple": [encode(item) for item in tuple.__iter__(value)]}
    if kind in _DICTS:
        return {"dict": [[encode(key), encode(item)] for key, item in value.items()]}
    if kind in (set, frozenset):
        return {"set": [encode(item) for item in value]}
    if kind in (bytes, bytearray):
        return {"bytes": value.hex()}
    if kind is complex:
        return {"complex": repr(value)}
    return encode(_library_number(value))


def _is_flat(items: list[Any]) -> bool:
    """Say, without a step of Python for each item, whether `encode` would leave them all alone."""
    kinds = set(map(type, items))
    if kinds == {int}:
        return bool(min(items) > -_LONG and max(items) < _LONG)
    return int not in kinds and kinds <= _SCALARS


def as_python_compares(value: Any) -> Any:
    """Return a value that `==` treats alike, and that is plain if there is such a one.

    An assert accepts more than a call does: any subclass that leaves equality alone, for one.
    """
    kind: Any = type(value)
    if kind in _SCALARS:
        return value
    if kind is type({}.keys()) or kind is type({}.items()):
        return set(value)
    for base in (list, tuple):
        if isinstance(value, base) and kind.__eq__ is base.__eq__:
            return base(map(as_python_compares, value))
    if isinstance(value, dict) and (kind in _DICTS or kind.__eq__ is dict.__eq__):
        return {key: as_python_compares(item) for key, item in value.items()}
    for scalar, convert in _AS_SCALAR.items():
        if isinstance(value, scalar) and kind.__eq__ is scalar.__eq__:
            return convert(value)
    if kind.__module__ in ("fractions", "decimal") and value not in (int(value), float(value)):
        raise NotPlainError(kind.__name__)  # No float equals it.
    return value


def decode_object(tagged: dict[str, Any]) -> Any:
    """The `object_hook` that undoes `encode`."""
    ((tag, content),) = tagged.items()
    return _BUILDERS[tag](content)


def refuse_rigged(value: Any, seen: set[int]) -> None:
    """Raise if the value, or anything in it, claims to equal things that it cannot."""
    if type(value) in _SCALARS or id(value) in seen:
        return
    seen.add(id(value))
    try:
        rigged = any(value == stranger for stranger in _STRANGERS)
    except Exception:  # Arrays and honest classes may refuse to be compared.
        rigged = False
    if rigged and type(value) is not list:
        raise NotPlainError(type(value).__name__)
    if isinstance(value, (list, tuple, set, frozenset, dict)):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            refuse_rigged(item, seen)


def _library_number(value: Any) -> Any:
    """Return the built-in value that a NumPy scalar, a Fraction or a Decimal stands for."""
    kind = type(value)
    library = sys.modules.get(kind.__module__)
    if getattr(library, kind.__name__, None) is kind:
        if kind.__module__ == "numpy" and hasattr(value, "item") and value.shape == ():
            return value.item()
        if kind.__module__ in ("fractions", "decimal"):
            return int(value) if value == int(value) else float(value)
    raise NotPlainError(kind.__name__)
