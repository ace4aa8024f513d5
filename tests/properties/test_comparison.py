"""The comparison of outputs and values, against the rules of docs/grading.md in exact arithmetic."""

import json
from fractions import Fraction

from hypothesis import assume, example, given
from hypothesis import strategies as st

from ingest.grading.comparison import same_output, same_result, same_value
from ingest.grading.reports import decode
from ingest.grading.sandbox.plain import encode
from ingest.limits import DIGITS
from tests.support.properties import quick

MILLIONTH = Fraction(1, 10**6)

_WORDS = ["YES", "yes", "nan", "inf", "-", ".", "1_0", "0x1", "é", "\0"]
_NUMBERS = ["0", "-0", "7", "07", "+7", "7.", "7.0", "7.000001", "7.00001", "0.7e1", "70e-1", "-0.0", ".0000005", "1000000", "1000000.5", "1000002.0", "9007199254740993", "9007199254740992.0"]  # fmt: skip
_TOKENS = st.sampled_from(_WORDS + _NUMBERS)
_TABLES = st.lists(st.lists(_TOKENS, max_size=2), max_size=3)
_GAPS = st.text(" \t", min_size=1, max_size=2)
_SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)
_VALUES = st.recursive(
    _SCALARS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(st.integers() | st.text("ab", max_size=2), inner, max_size=3)
    ),
    max_leaves=6,
)


def token_by_the_rules(actual, expected):
    if actual == expected or not {actual, expected} <= set(_NUMBERS):
        return actual == expected
    gap = abs(Fraction(actual) - Fraction(expected))
    if expected.lstrip("+-").isdigit():
        return gap == 0 and not actual.lstrip("+-").isdigit()
    return gap <= MILLIONTH * max(1, abs(Fraction(expected)))


def table_by_the_rules(actual, expected):
    tables = [[token for row in table for token in [*row, "\n"]] for table in (actual, expected)]
    for tokens in tables:
        while tokens[-1:] == ["\n"]:
            tokens.pop()
    return len(tables[0]) == len(tables[1]) and all(map(token_by_the_rules, *tables))


def printed(table, gap=" ", margin="", line_end="\n"):
    return "".join(margin + gap.join(row) + margin + line_end for row in table).encode()


def test_every_pair_of_tokens():
    tokens = _WORDS + _NUMBERS
    for pair in ((actual, expected) for actual in tokens for expected in tokens):
        assert same_output(*(each.encode() for each in pair)) == token_by_the_rules(*pair), pair


@quick
@given(_TABLES, _GAPS, _GAPS | st.just(""), st.sampled_from(["\n", "\r\n"]), st.data())
def test_outputs_agree_with_the_rules_however_they_are_spaced(table, gap, margin, line_end, data):
    near = st.tuples(*(st.just(row) | st.lists(_TOKENS, max_size=2) for row in table))
    other = data.draw(near | _TABLES)
    actual = printed(other, gap, margin, line_end)
    assert same_output(actual, printed(table)) == table_by_the_rules(other, table)


@quick
@given(st.floats(-1e12, 1e12), st.floats(-3e-6, 3e-6))
def test_the_tolerance_is_a_millionth_in_outputs_and_values_alike(expected, error):
    actual = expected + error * max(1, abs(expected))
    gap = abs(Fraction(actual) - Fraction(expected)) / max(1, abs(Fraction(expected)))
    assume(abs(gap / MILLIONTH - 1) > 1e-5)
    assert same_output(repr(actual).encode(), repr(expected).encode()) == (gap < MILLIONTH)
    assert same_value(actual, expected) == (gap < MILLIONTH)


@quick
@given(_VALUES)
def test_a_value_is_itself_after_the_sandbox_and_after_json(value):
    returned = decode(json.dumps(encode(value)).encode())
    assert same_result(returned, value, 1e-6)
    assert same_value(returned, json.loads(json.dumps(value)))


@quick
@given(_VALUES, _VALUES)
@example(10**400, 1.0)
def test_values_without_floats_compare_as_python_does(actual, expected):
    verdicts = same_result(actual, expected, 1e-6), same_value(actual, expected)
    assert {type(verdict) for verdict in verdicts} == {bool}
    if not any(sign in repr(expected) for sign in (".", "e-", "nan")):
        assert verdicts[0] == (actual == expected)


def test_a_key_of_too_many_digits_is_only_wrong():
    assert not same_value({1 << 4 * DIGITS.most: 0}, {"1": 0})
