"""When an output or a returned value counts as the expected one. docs/grading.md has the rules."""

import cmath
import io
import math
import re
from decimal import Decimal, InvalidOperation

from ingest.limits import DIGITS

# A hair over 1e-6, so that a difference of exactly one in the sixth place survives rounding.
TOLERANCE = 1.000001e-6
_RELATIVE_TOLERANCE = 1e-7  # As in EvalPlus.

_INTEGER = re.compile(rb"[-+]?\d+")
_DECIMAL = re.compile(rb"[-+]?(?:(?:\d+\.\d*|\.\d+)(?:[eE][-+]?\d+)?|\d+[eE][-+]\d+)")


def same_output(actual: bytes, expected: bytes) -> bool:
    actual, expected = actual.rstrip(), expected.rstrip()
    if actual == expected:
        return True
    if actual.count(b"\n") != expected.count(b"\n"):
        return False
    if not actual or not expected:
        return False
    return all(map(_same_line, io.BytesIO(actual), io.BytesIO(expected)))


def same_value(actual: object, expected: object) -> bool:
    """Compare a plain value with one from JSON, where tuples and integer keys cannot be spelt."""
    if isinstance(expected, list):
        return (
            isinstance(actual, list | tuple)
            and len(actual) == len(expected)
            and all(map(same_value, actual, expected))
        )
    if isinstance(expected, dict):
        if not isinstance(actual, dict) or len(actual) != len(expected):
            return False
        by_text = {_as_json_spells(key): item for key, item in actual.items()}
        return all(key in by_text and same_value(by_text[key], expected[key]) for key in expected)
    if isinstance(expected, float) and isinstance(actual, int | float):
        return _close(actual, expected)
    if isinstance(expected, int) and isinstance(actual, float) and math.isfinite(actual):
        return round(actual) == expected and abs(actual - round(actual)) <= TOLERANCE
    return actual == expected


def same_result(actual: object, expected: object, tolerance: float) -> bool:
    """Compare two plain values as `==` does, but with a tolerance for each expected float."""
    if actual == expected:
        return True
    if isinstance(expected, float | complex) and isinstance(actual, int | float | complex):
        try:
            if not cmath.isfinite(expected):
                return cmath.isnan(actual) and cmath.isnan(expected)
            return abs(actual - expected) <= tolerance + _RELATIVE_TOLERANCE * abs(expected)
        except OverflowError:  # An integer too large for a float.
            return False
    if isinstance(expected, list | tuple) and isinstance(actual, list | tuple):
        return (
            isinstance(actual, type(expected))
            and len(actual) == len(expected)
            and all(same_result(a, e, tolerance) for a, e in zip(actual, expected, strict=True))
        )
    if isinstance(expected, dict) and isinstance(actual, dict) and actual.keys() == expected.keys():
        return all(same_result(actual[key], expected[key], tolerance) for key in expected)
    return False


def _as_json_spells(key: object) -> object:
    """Python refuses to spell an integer of too many digits, each of which takes over 3 bits."""
    return str(key) if type(key) is int and key.bit_length() <= 3 * DIGITS.most else key


def _same_line(actual: bytes, expected: bytes) -> bool:
    if actual == expected:
        return True
    wanted = expected.split()
    found = actual.split(maxsplit=len(wanted))
    return len(found) == len(wanted) and all(map(_same_token, found, wanted))


def _same_token(actual: bytes, expected: bytes) -> bool:
    if actual == expected:
        return True
    if _DECIMAL.fullmatch(expected) and (_DECIMAL.fullmatch(actual) or _INTEGER.fullmatch(actual)):
        return math.isfinite(float(expected)) and _close(float(actual), float(expected))
    if _INTEGER.fullmatch(expected) and _DECIMAL.fullmatch(actual):
        try:
            return Decimal(actual.decode()) == Decimal(expected.decode())
        except InvalidOperation:
            return False
    return False


def _close(actual: float, expected: float) -> bool:
    try:
        if not math.isfinite(expected):
            return actual == expected or (math.isnan(actual) and math.isnan(expected))
        return abs(actual - expected) <= TOLERANCE * max(1.0, abs(expected))
    except OverflowError:  # An integer too large for a float.
        return False
