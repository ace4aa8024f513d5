import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.extraction.answer import extract_code
from ingest.problems import apps, humaneval
from tests.support.studies import adding_problem, read_cases

FUNCTION = humaneval.read("p", adding_problem(3))
SCRIPT = apps.read("p", {"question": "?", "input_output": {"inputs": ["4"], "outputs": ["7"]}})
METHOD = apps.read(
    "p",
    {
        "question": "?",
        "starter_code": "class Solution:\n    def add(self, x: int) -> int:\n        ",
        "input_output": {"inputs": [[4]], "outputs": [7], "fn_name": "add"},
    },
)
RIGHT, WRONG = "def add(x):\n    return x + 3", "def add(x):\n    return x"
PROGRAM = "n = int(input())\nprint(n + 3)"


def fenced(code, tag="python"):
    return f"Some words.\n\n```{tag}\n{code}\n```\n"


def passes(grade, problem, reply):
    return all(
        verdict.outcome == "pass" for verdict in grade(problem, extract_code(reply, problem))
    )


@pytest.mark.parametrize("case", read_cases("extraction.jsonl"))
def test_case(grade, case):
    problem = humaneval.read("p", case["problem"])
    assert passes(grade, problem, case["response"]) == (case["expect"] == "pass"), case["why"]


@pytest.mark.parametrize(
    "reply",
    [
        fenced(RIGHT, "Python3"),
        fenced(RIGHT, "python title='add.py'"),
        f"```python\n{RIGHT}",
        f"```python\n{RIGHT}\n\nThat's all, isn't it?",
        f"Here it is: ```python\n{RIGHT}```",
        "- Step one:\n\t```py\n\tdef add(x):\n\t    return x + 3\n\t```",
        f"[PYTHON]{RIGHT}[/PYTHON]\n[TESTS]\nassert add(1) == 9\n[/TESTS]",
        f"[PYTHON]\n{fenced(RIGHT)}[/PYTHON]",
        f" {RIGHT}",
        "Like so:\n\n    def add(x):\n        return x + 3\n\nDone.",
        f"Answer\n\n{RIGHT}\n\nOutput: 4\nNote: it's simple (really",
        f"a draft\n{fenced(WRONG)}</think>{fenced(RIGHT)}",
        f"{fenced(RIGHT)}<think>{fenced(WRONG)}</think>",
        f"{fenced(RIGHT)}<think>Or else {fenced(WRONG)}",
        "def add(x):\n    return x + len('<think></think>') - 12",
        fenced(RIGHT) + "```python\ndef add(x):\n    return (x +",
        fenced(RIGHT) + "```python\ndef add(x):\n    return three(x)\ndef three(x):\n    return (x",
        f"```python\n{RIGHT}\n\nprint(add(",
        fenced(RIGHT) + fenced('def add(x):\n    """The signature again."""\n    ...'),
        fenced(RIGHT) + fenced("from solution import add\nprint(add(1))"),
        fenced(RIGHT) + fenced(WRONG, "text"),
        fenced(f"{RIGHT}\n\n>>> add(1)\n4"),
        fenced("def add(x):\n    y = x + 3\n    return y") + fenced("    return y"),
        fenced("def add(x):\n    if x is None:\n        return 0\n    return x + 3") + fenced("if x is None:\n    return 0"),
        fenced(WRONG) + fenced("    return x + 3"),
        fenced("    return x + 3"),
        fenced("y = x + 3\nreturn y"),
        "return x + 3",
        "y = x + 3\n    return y",
        "\treturn x + 3",
        "The body is:\n\n    y = x + 3\n    return y\n\nIt adds three.",
        "    return x + 3\n```\nThis adds three.",
        "    return x + three()\n\ndef three():\n    return 3\n\nprint(add(input()))\ndef cut(off",
        fenced("add = lambda x: x + 3"),
        fenced("def plus(x):\n    return x + 3\nadd = plus"),
        fenced("import functools\n" + RIGHT + "\nadd = functools.cache(add)"),
        fenced("from __future__ import annotations\ndef add(x: Unknown):\n    return x + 3"),
        fenced("from math import *\ndef add(x):\n    return x + floor(pi)"),
        fenced("import math; N = 3; print(input())\ndef add(x):\n    return math.floor(x + N)"),
        fenced("T = {}\nfor n in range(-9, 9):\n    T[n] = n + 3\ndef add(x):\n    return T[x]"),
        fenced("T = []\ndef fill():\n    T.append(3)\nfill()\ndef add(x):\n    return x + T[0]"),
        fenced("def fill():\n    global N\n    N = 3\nfill()\ndef add(x):\n    return x + N"),
        fenced("def add(x):\n    return x + add.step\nadd.step = 3"),
        fenced("import sys\nsys.setrecursionlimit(9000)\ndef deep(n):\n    return deep(n - 1) if n else 3\ndef add(x):\n    return x + deep(5000)"),
        fenced("def add(x):\n    return x + three()") + fenced("def three():\n    return 3"),
        fenced("def three():\n    return 2\ndef add(x):\n    return x + three()") + fenced("def three():\n    return 3"),
        fenced("N = 2\n" + WRONG) + fenced("N = 3\ndef add(x):\n    return x + N") + fenced("N = 9\nprint(add(N))"),
        fenced("import math\nN = 3\n" + WRONG) + fenced("def add(x):\n    return math.floor(x + N)"),
        fenced("class Step:\n    size = 3") + fenced("def add(x):\n    return x + Step.size"),
        fenced(f"import missing_plotter\n{RIGHT}\nmissing_plotter.show(add(1))"),
        fenced(f"import unittest\n{RIGHT}\nclass T(unittest.TestCase):\n    def test(self): self.assertEqual(add(1), 9)\nunittest.main()"),
        fenced(f"{RIGHT}\nx = int(input())\ndef main():\n    print(add(x))\nmain()"),
        fenced(f"{RIGHT}\nx = open('data.txt').read()\nfor x in [None]:\n    add(x)"),
        f"<think>```python\n{WRONG}\n```</think>```python\n{RIGHT}\n```",
        f'<think>The inch mark " is odd.</think>Here is "add":{fenced(RIGHT)}',
        fenced("def add(x):\n    # no <think> needed\n    return x + 3"),
        fenced("def add(x):\n    return sum([x, 3])") + fenced("sum = add(1)\nprint(sum)"),
        fenced("def add(x):\n    return sum([x, 3])\nsum = 5\ncandidate = add"),
        fenced("N = 3\ndef add(x):\n    return x + N\nN = 10\nprint(add(N))"),
        fenced("N = 3\ndef add(x):\n    return x + N\ndef test():\n    assert N == 4\ntest()"),
        fenced(RIGHT) + fenced("from solution import *\nprint(add(1))"),
        fenced("def three():\n    return 3") + fenced("def add(x):\n    return x + three()") + fenced("from solution import add, three\nprint(add(three()))"),
        fenced(WRONG) + f"```python\n{RIGHT}\ndef test_add():\n    assert add(1) == (",
        fenced("def add(x):\n    if x < -5:\n        return 0  # Low.\n    return x + 3") + fenced("return 0") + fenced("    return 0"),
        fenced("def three():\n    return 3\ndef add(x):\n    return x + three()") + fenced("def three(x):\n    return 0\ndef add_v2(x):\n    return three(x)") + fenced("def three(): ..."),
        fenced(RIGHT) + fenced("class Solution:\n    def add(self, x):\n        return x"),
        fenced("import math\n" + WRONG) + fenced("    if x:\n        return math.floor(x + 3)\n    else:\n        return 3"),
        fenced("import sys\nsys.setrecursionlimit(9000)") + fenced("def deep(n):\n    return deep(n - 1) if n else 3\ndef add(x):\n    return x + deep(5000)"),
        fenced("try:\n    import missing\n    N = 0\nexcept ImportError:\n    print('no')\n    N = 3\ndef add(x):\n    return x + N"),
        fenced("T = []\nfor n in [3]:\n    print(n)\n    T.append(n)\ndef add(x):\n    return x + T[0]"),
        fenced("T = []\ndef register(f):\n    T.append(f)\n@register\ndef three():\n    return 3\ndef add(x):\n    return x + T[0]()"),
        fenced("N = 1") + fenced("N += 2\ndef add(x):\n    return x + N"),
        fenced("n = int(input())\nm = n + 1\n" + RIGHT),
        "Like this.\n\nN: int = 3\ndef add(x):\n    return x + N\n  - adds three\nfinally, it returns.",
        "    def add_three(y):\n        return y + 3\n    return add_three(x)",
        "Steps:\n  - add\n  - return it\nFirst:\n    return x\nNo, rather:\n    return x + 3\n",
        "[PYTHON]\n    return x + 3\n[/PYTHON]\n" + fenced("4", ""),
        fenced('def add(x):\n    """Use it so:\n    ```\n    add(1)\n    ```\n    """\n    return x + 3'),
        "> ```python\n> def add(x):\n>     return x + 3\n> ```",
        f"````markdown\n{fenced(RIGHT)}````",
        fenced("import sys\ndef add(x):\n    return min(x + 3, sys.maxsize)\nsys.exit(add(1))"),
    ],
)  # fmt: skip
def test_a_right_function_is_found(grade, reply):
    assert passes(grade, FUNCTION, reply), extract_code(reply, FUNCTION)


@pytest.mark.parametrize(
    "reply",
    [
        f"<think>{fenced(RIGHT)}</think>I cannot tell.",
        f"{fenced(RIGHT)}</think>{fenced(WRONG)}",
        fenced(f"{RIGHT}\n{WRONG}"),
        f"{fenced(RIGHT)}Better:\n\n{WRONG}",
        "```python\ndef add(x):\n    return (x +",
        fenced("def add(x):\n    return math.floor(x + 3)"),
        "It should return x plus three.",
        fenced("def add(x):\n    return x + step") + fenced("step = 3\nprint(add(1))"),
        fenced(RIGHT) + f"```python\n{WRONG}\ndef test_add():\n    assert add(1) == (",
        fenced("def add(x)\n    return x + 3"),
    ],
)
def test_a_wrong_or_missing_function_is_not_rescued(grade, reply):
    assert not passes(grade, FUNCTION, reply)


@pytest.mark.parametrize(
    "reply",
    [
        PROGRAM,
        f"Read it, then add.\n\n{PROGRAM}\n\nThat's it.",
        fenced(PROGRAM) + fenced("4", "") + fenced("7", "") + fenced("python add.py", "bash"),
        fenced("print(input())") + fenced(PROGRAM) + fenced("print(n)"),
        fenced(PROGRAM) + "```python\nn = int(input())\nprint(n +",
        fenced("def solve():\n    print(int(input()) + 3)") + fenced("solve()"),
        fenced("import sys\ninput = sys.stdin.readline\nprint(input())") + fenced(PROGRAM),
        fenced(PROGRAM) + fenced("print(input())") + fenced(PROGRAM),
        fenced("print(input())") + fenced(f"{PROGRAM}\ndef unused():\n    pass"),
        f"{fenced('print(input())')}Fixed:\n\n{PROGRAM}",
        fenced(PROGRAM) + fenced("# Example input: 4\nprint(8)"),
        fenced("import io, sys\ndef main():\n    print(int(input()) + 3)\nmain()")
        + fenced("sys.stdin = io.StringIO('1')\nmain()"),
        f"```python\n{PROGRAM}\n\nThis reads n, and adds.",
        "Read it.\n\nn = int(input()); m = n + 3\nif m:\n    import math\n    print(m)\n\nDone, at last.",
        "Like so:\n\n    n = int(input())\n    print(n + 3)\n\nDone, at last.",
        f"A first try.\nprint(input())\nNo, this one.\n{PROGRAM}",
        fenced("import sys") + fenced("n = int(sys.stdin.read())") + fenced("print(n + 3)"),
        fenced(f"{RIGHT}\nif __name__ == '__main__':\n    print(add(int(input())))")
        + fenced("print(add(1))"),
    ],
)
def test_a_right_script_is_found(grade, reply):
    assert passes(grade, SCRIPT, reply), extract_code(reply, SCRIPT)


def test_a_script_is_kept_as_written_and_never_mended():
    assert (
        extract_code(fenced(f"# Add.\n{PROGRAM}\nassert False"), SCRIPT)
        == f"# Add.\n{PROGRAM}\nassert False\n"
    )
    for reply in (f"if 1 = 1\n{PROGRAM}", fenced(f"if 1 = 1\n{PROGRAM}")):
        assert extract_code(reply, SCRIPT) == f"if 1 = 1\n{PROGRAM}\n"


@pytest.mark.parametrize(
    "reply",
    [
        fenced(
            "class Solution:\n    def add(self, x):\n        return x + 3\nprint(Solution().add(input()))"
        ),
        fenced(RIGHT),
        "        return x + 3",
    ],
)
def test_a_method_is_found(grade, reply):
    assert passes(grade, METHOD, reply), extract_code(reply, METHOD)


def test_a_broken_attempt_is_kept_and_a_refusal_has_no_code():
    code = extract_code(fenced("def add(x)\n    return x"), FUNCTION)
    with pytest.raises(SyntaxError):
        ast.parse(code)
    assert extract_code("Sorry, I can't (and won't) do that.", FUNCTION) is None
    assert extract_code("Sorry", SCRIPT) is None


_FRAGMENTS = ["```", "```python", "~~~", "\n", "\n\n", "    ", "\t", "<think>", "</think>", "'''", "(", ")", "\\", "\0", "\f", "@", ";", "[PYTHON]", "def add(x):", "return x", "class Solution:", "x = 1", "print(", "else:", "global x", "é", "'", '"']  # fmt: skip


@given(st.lists(st.sampled_from(_FRAGMENTS)).map("".join))
def test_no_reply_crashes_it_or_hides_a_later_answer(noise):
    for problem in (FUNCTION, SCRIPT, METHOD):
        extract_code(noise, problem)
    assert (
        extract_code(f"<think>{noise.replace('think', '')} </think>{fenced(RIGHT)}", FUNCTION)
        == RIGHT + "\n"
    )


@pytest.mark.parametrize(
    "reply",
    ["(" * 100_000, "@" + "a." * 400 + "b\ndef add(x): return 1", "x = " + "-" * 100_000 + "1", "x = " + "1+" * 50_000 + "1;y=1", "(\nx\n" * 5000, "`" * 100_000, "a: " * 30_000 + "```` `", "def add(x):\n    return " + "x." * 30_000 + "y"],
    ids=range(8),
)  # fmt: skip
def test_an_absurd_reply_costs_only_itself(grade, reply):
    assert not passes(grade, FUNCTION, reply)
    assert not passes(grade, SCRIPT, reply)
