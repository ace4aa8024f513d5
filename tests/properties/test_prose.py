"""Statements are built from parts of known kinds, and must be taken apart into the same."""

import ast
import textwrap
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from ingest.experiment.rephrasing import ProtectedText
from ingest.problems import humaneval
from ingest.problems.problem import Problem
from ingest.prose import split_prose
from tests.support.properties import quick

# Every word of prose has a z, and nothing else has.
_SENTENCES = st.lists(st.sampled_from(["size", "zero", "dozen", "lazy"]), min_size=5, max_size=12)
_PARAGRAPHS = _SENTENCES.map(lambda words: " ".join(words).capitalize() + ".")
_DATA = st.sampled_from(["1 2", "[3, -4]", "abc def", "YES", '"a b"', "#..#", "é"])
_EXAMPLES = st.one_of(
    st.builds(">>> add({})\n{}".format, st.integers(0, 9), _DATA),
    # Whatever follows the first blank line of a sample counts as more of it.
    st.builds("Example {}:\nInput: {}\nOutput: {}\n\n0".format, st.integers(1, 9), _DATA, _DATA),
    st.builds("-----Examples-----\nInput\n{}\n\nOutput\n{}\n\n0".format, _DATA, _DATA),
    st.builds("Sample Input 1\n{}\nSample Output 1\n{}\n\n0".format, _DATA, _DATA),
    st.builds("add({}) {} {}".format, st.integers(0, 9), st.sampled_from(["==", "➞", "=>"]), _DATA),
    st.builds(
        "{0}\n{1}\n\nPlain words in a fence.\n{0}".format, st.sampled_from(["```", "~~~"]), _DATA
    ),
)
_PARTS = st.builds(lambda a, b: [a, *b], _PARAGRAPHS, st.lists(_PARAGRAPHS | _EXAMPLES, max_size=5))
_NOISE = ["Some words here.", "\n", "\r", " ", "```", '"""', "'''", "def f(x):", ">>> ", "Example:", "Input", "Note:", "/*", "*/", "//", "f() {", "}", "[BLOCK 1]", "\0", "\ud800", "\f", "\u2028"]  # fmt: skip
_TEXTS = st.lists(st.sampled_from(_NOISE), max_size=20).map("".join)


def words_by_kind(text, **options):
    return [(w, p.is_prose) for p in split_prose(text, **options) for w in p.text.split()]


def in_a_stub(text):
    return f'def add(x):\n    """{textwrap.indent(text, "    ").lstrip()}\n    """\n'


@quick
@given(_PARTS, st.sampled_from(["\n", "\r\n", " \n"]), st.booleans())
def test_prose_is_told_from_examples_however_it_is_saved_or_wrapped(parts, line_end, in_examples):
    text = "\n\n".join(parts)
    in_a_comment = f"/*\n{text}\n*/\nint add(int x) {{\n"
    for wrapped in [text, in_a_stub(text), in_a_comment]:
        if wrapped == text or "fence" not in text:
            saved = wrapped.replace("\n", line_end)
            words = words_by_kind(saved, in_docstrings=True, in_examples=in_examples)
            assert [w for w, is_prose in words if is_prose != ("z" in w.lower())] == []
            assert sum(is_prose for _, is_prose in words) == text.lower().count("z")


@quick
@given(_PARTS, st.booleans(), st.booleans())
def test_a_rephraser_that_changes_nothing_changes_nothing(parts, is_a_stub, drops_markers):
    text = "\n\n".join(parts)
    problem = Problem("p", text)
    if is_a_stub:
        problem = humaneval.read("p", {"prompt": in_a_stub(text), "entry_point": "add"})
    protected = ProtectedText(problem)
    sent = protected.messages([])[-1]["content"].partition("\n")[2].rpartition("\n\n")[0]
    assert all("z" in word.lower() or "BLOCK" in word or "]" in word for word in sent.split())
    statement = protected.statement_from("Do it." if drops_markers else sent)
    examples = [line for line in problem.statement.split("\n") if "z" not in line.lower()]
    assert all(line in statement for line in examples)
    assert drops_markers or statement.split() == problem.statement.split()


@quick
@given(_TEXTS, st.booleans(), st.booleans())
def test_any_text_is_cut_into_alternating_parts_that_lose_no_letter(text, docstrings, examples):
    parts = split_prose(text, in_docstrings=docstrings, in_examples=examples)
    assert all(this.is_prose != that.is_prose for this, that in pairwise(parts))
    pairs = zip(text, "".join(part.text for part in parts), strict=True)
    assert all(old == new or (docstrings and old in "/*\t" and new == " ") for old, new in pairs)


@quick
@given(_TEXTS.filter(lambda reply: "\ud800" not in reply))
def test_no_rephrasing_breaks_out_of_a_docstring(reply):
    problem = humaneval.read("p", {"prompt": in_a_stub("Add them."), "entry_point": "add"})
    if statement := ProtectedText(problem).statement_from(reply):
        (function,) = ast.parse(statement.replace("\0", "")).body
        assert len(function.body) == 1
