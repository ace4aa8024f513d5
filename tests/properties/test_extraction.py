"""A program is found again, however a model wraps it and whatever it shows off after it."""

import textwrap
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from ingest.extraction.answer import extract_code
from ingest.problems.problem import Problem, Suite
from tests.support.problems import CPP, JS
from tests.support.properties import quick

FUNCTION = Problem("p", "Add.", entry_point="add", stub='def add(x):\n    """Add."""\n')
MODULE = replace(FUNCTION, stub="", suite=Suite("", {}, (), ()))
SCRIPT = Problem("p", "Add.")

# Each way to give the name NEW a value that depends on OLD.
_STEPS = [
    "NEW = OLD + 1",
    "NEW: int = OLD * 2  # Twice.",
    "NEW = OLD; NEW += 3",
    "def get_NEW():\n    return OLD - 4\nNEW = get_NEW()",
    "box_NEW = []\nfor n in range(2):\n    box_NEW.append(OLD + n)\nNEW = sum(box_NEW)",
    "box_NEW = {}\ndef fill_NEW():\n    box_NEW[0] = OLD + 5\nfill_NEW()\nNEW = box_NEW[0]",
    "import math\nNEW = math.floor(OLD + 6.5)",
    "class Holds_NEW:\n    value = OLD + 7\nNEW = Holds_NEW.value",
    "NEW = OLD + len('```, <think> and </think> é\u2028')",
    "NEW = (\nOLD +\n8\n)",
    "try:\n    NEW = OLD // 0\nexcept ZeroDivisionError:\n    NEW = OLD + 9",
    "NEW = OLD + \\\n    10",
]
_DEMOS = [
    "print(add(1))",
    "assert add(1) == -1",
    "shown = add(int(input()))\nprint(shown)",
    "if __name__ == '__main__':\n    raise SystemExit(add(2))",
    "def test_add():\n    assert add(0) is None\ntest_add()",
]
_PROSE = st.sampled_from(
    ["", "Here it is:\n\n", "Let's see (it's easy).\n", "## `add`\n\n1. Add\n"]
)
_NOISE = ["```", "```js", "~~~", "````md", "\n", "    ", "\t", "> ", "<think>", "</think>", '"""', "'", "(", ")", "{", "}", "/*", "\\", "\0", "\ud800", "\f", "\r", "\x1c", "\x85", "@", ";", ":", "[PYTHON]", "def add(x):", "return x", "function triple(n) {", "int triple(int n) {", "class Solution:", "x = 1", "print(", "lambda", "import *", "try:", "global x", "é"]  # fmt: skip


@st.composite
def set_ups(draw):
    """Statements that end by giving `total` a value."""
    steps = draw(st.lists(st.sampled_from(_STEPS), max_size=5))
    lines = [s.replace("NEW", f"v{n + 1}").replace("OLD", f"v{n}") for n, s in enumerate(steps)]
    return "\n".join(["v0 = 1", *lines, f"total = v{len(steps)}", ""])


@st.composite
def replies(draw, code, tags=("python", "Python3", "py", "")):
    fence = draw(st.sampled_from(["```", "````", "~~~"]))
    margin = draw(st.sampled_from(["", "   ", "\t", "> "]))
    lines = f"{fence}{draw(st.sampled_from(tags))}\n{code}{fence}".split("\n")
    block = "".join(f"{margin}{line}\n" for line in lines)
    reply = draw(st.sampled_from([code, f"{draw(_PROSE)}{block}{draw(_PROSE)}", block]))
    draft = "```\ndef add(x):\n    print(input())\n```"
    reasoning = draw(
        st.sampled_from(["", "\ufeff", f"<think>{draft}</think>", f"{draft}\n</think>\n"])
    )
    return (reasoning + reply).replace("\n", draw(st.sampled_from(["\n", "\r\n", "\r"])))


def names_after(code, **given):
    exec(code, given)
    return given


@quick
@given(set_ups(), st.lists(st.sampled_from(_DEMOS), max_size=3), st.data())
def test_a_function_computes_what_it_did_before_it_was_wrapped(set_up, demos, data):
    code = f"{set_up}def add(x):\n    return x + total\n"
    reply = data.draw(replies(code + "".join(f"{demo}\n" for demo in demos)))
    for problem in (FUNCTION, MODULE):
        found = extract_code(reply, problem)
        names = names_after(found, __name__="__main__", print=None, input=None)
        assert names["add"](5) == names_after(code)["add"](5)
        assert extract_code(found, problem) == found


@quick
@given(set_ups(), st.data())
def test_a_script_comes_back_letter_for_letter(set_up, data):
    code = f"{set_up}print(total + int(input()))\n"
    assert extract_code(data.draw(replies(code)), SCRIPT) == code


@quick
@given(st.sampled_from([JS, CPP]), st.data())
def test_wrapping_makes_no_difference_in_braces(problem, data):
    (code,) = problem.references
    code = textwrap.dedent(code)
    reply = data.draw(replies(code, tags=(problem.language, "")))
    assert extract_code(reply, problem).split() == code.split()


@quick
@given(st.lists(st.sampled_from(_NOISE), max_size=30).map("".join))
def test_noise_gives_code_or_nothing_whatever_its_line_ends(noise):
    for problem in (FUNCTION, MODULE, SCRIPT, JS, CPP):
        found = extract_code(noise, problem)
        assert found is None or found.strip()
        saved_on_windows = noise.replace("\r\n", "\n").replace("\r", "\n").replace("\n", "\r\n")
        assert extract_code(saved_on_windows, problem) == found
