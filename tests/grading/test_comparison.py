import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.grading.comparison import same_output, same_value


@pytest.mark.parametrize(
    ("actual", "expected", "same"),
    [
        ("  1   2", "1 2", True),
        ("1\n2", "1 2", False),
        ("1\n\n2", "1\n2", False),
        ("\n1", "1", False),
        ("1 2 3", "1 2", False),
        ("2.0", "2", True),
        ("2", "2.0000001", True),
        ("1000000.5", "1000000", False),
        ("007", "7", False),
        ("1e-07", "0.0", True),
        ("0.333334", "0.333333", True),
        ("0.333335", "0.333333", False),
        ("nan", "1.0", False),
        ("1_0.0", "10.0", False),
        ("1e5", "100000", False),
        ("1.0e+99999999999999999999", "1", False),
        ("9" * 400 + ".1", "8" * 400 + ".1", False),
    ],
)
def test_outputs(actual, expected, same):
    assert same_output(actual.encode(), expected.encode()) is same


@given(st.lists(st.lists(st.integers(), min_size=1), min_size=1), st.sampled_from(["\r\n", " \n"]))
def test_line_ends_never_matter_and_a_changed_integer_always_does(rows, line_end):
    def text(end):
        return "".join(" ".join(map(str, row)) + end for row in rows).encode()

    expected = text("\n")
    assert same_output(text(line_end), expected)
    rows[-1][-1] += 1
    assert not same_output(text(line_end), expected)


_JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(_JSON)
def test_a_value_is_itself_and_not_a_longer_list(value):
    assert same_value((value,), [value])
    assert not same_value([value, value], [value])
