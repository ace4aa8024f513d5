"""From a reply to a JavaScript or C++ program."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.extraction.answer import extract_code
from ingest.extraction.stage import extraction_id
from ingest.problems.problem import Problem
from tests.support.problems import CPP, JS

JS_RIGHT = "const triple = (n) => {\n  return 3 * n\n}"
JS_DRAFT = "function triple(n) {\n  return 2 * n\n}"
JS_NEEDS = "const triple = (n) => times(n, FACTOR)"
JS_HELPERS = "const FACTOR = 3\nfunction times(a, b) { return a * b }"
CPP_RIGHT = "int triple(int n) {\n    return 3 * n;\n}"
CPP_MAIN = "int main() {\n    cout << triple(2);\n}"
CPP_TYPES = """#include <set>
#define TIMES(n) scale * n
typedef long long ll;
const int scale = 3;
struct Box { ll value; };
bool operator<(Box a, Box b) { return a.value < b.value; }
int triple(int n);
int triple(int n) { set<Box> boxes{{TIMES(n)}}; return boxes.begin()->value; }"""
JS_SCRIPT = Problem("p", "", language="javascript")
CPP_SCRIPT = replace(JS_SCRIPT, language="cpp")
JS_PROGRAM = "const n = require('fs').readFileSync(0, 'utf8')\nconsole.log(twice(n))"
CPP_PROGRAM = "#include <iostream>\n#define rep(i, n) for (int i = 0; i < n; i++)\nint main() {\n    int n;\n    std::cin >> n;\n    rep(i, n) { std::cout << i; }\n}"


def fenced(*blocks, tag=""):
    return "".join(f"Now this (as asked):\n\n```{tag}\n{block}\n```\n" for block in blocks)


# fmt: off
CASES = {
    "tagged": (JS, fenced(JS_RIGHT, tag="JavaScript"), JS_RIGHT),
    "in a list": (JS, "1. Code:\n   ```js\n   const triple = (n) => 3 * n\n   ```", "const triple = (n) => 3 * n"),
    "amid prose": (JS, f"Sure, here it is:\n{JS_RIGHT}\nIt multiplies (by three).\n\n- Done.", JS_RIGHT),
    "last answer": (JS, fenced(JS_DRAFT, JS_RIGHT, "6", "npm install"), JS_RIGHT),
    "thinking": (JS, f"{fenced(JS_RIGHT)}<think>{fenced(JS_DRAFT)}</think>", JS_RIGHT),
    "cut off": (JS, fenced(JS_RIGHT) + "```js\nfunction triple(n) {\n  if (n) {\n    return 1\n  }", JS_RIGHT),
    "helper cut off": (JS, fenced(JS_RIGHT) + f"```js\n{JS_NEEDS}\nfunction times(a, b) {{\n  const", JS_RIGHT),
    "demo cut off": (JS, f"```js\n{JS_RIGHT}\nfor (const n of [1]) {{\n  foo(n)\n  bar(", JS_RIGHT),
    "demos": (JS, fenced(f"const chai = require('chai')\n{JS_RIGHT}\nconst n = triple(2)\nconsole.log(n)\nprocess.exit(1)\nmodule.exports = triple"), JS_RIGHT),
    "usage": (JS, fenced(JS_RIGHT, "const { triple } = require('./triple')\ntriple(2)"), JS_RIGHT),
    "empty echo": (JS, fenced(JS_RIGHT, "const triple = (n) => {\n  // your code\n}"), JS_RIGHT),
    "helpers before": (JS, fenced(JS_HELPERS, JS_NEEDS), f"{JS_HELPERS}\n{JS_NEEDS}"),
    "helpers after": (JS, fenced(JS_NEEDS, f"{JS_HELPERS}\nconsole.log(1)"), f"{JS_HELPERS}\n{JS_NEEDS}"),
    "set-up": (JS, fenced("const memo = []\nmemo[0] = 0\nconst triple = (n) => memo[n] ?? 3 * n"), "const memo = []\nmemo[0] = 0\nconst triple = (n) => memo[n] ?? 3 * n"),
    "property": (JS, fenced(f"{JS_RIGHT}\ntriple.cache = {{}}"), f"{JS_RIGHT}\ntriple.cache = {{}}"),
    "braces in text": (JS, fenced("const triple = (n) => /[{]/.test(`${n}{`) && 3 * n // {", "triple(1)"), "const triple = (n) => /[{]/.test(`${n}{`) && 3 * n // {"),
    "body": (JS, "  const triple = 3 * n\n  return triple\n}\n\nconsole.log(triple(2))", JS.stub + "const triple = 3 * n return triple }"),
    "open body": (JS, fenced("return 3 * n"), JS.stub + "return 3 * n }"),
    "other name": (JS, fenced("function treble(n) { return 3 * n }"), "function treble(n) { return 3 * n }"),
    "only broken": (JS, "```js\nfunction triple(n) {\n  return [", "function triple(n) {\n  return ["),
    "refusal": (JS, "I cannot help with triple(n); sorry.", None),
    "other language": (JS, fenced("def triple(n):\n    return 3 * n", tag="python"), None),
    "main": (CPP, fenced(f"#include <iostream>\n{CPP_RIGHT}\nvoid show() {{ triple(1); }}\n{CPP_MAIN}", tag="c++"), f"#include <iostream>\n{CPP_RIGHT}"),
    "unfenced": (CPP, f"### Answer\n#include <vector>\n/*\nThe plan is simple\n*/\n{CPP_RIGHT}\nOutput: {{6}}", f"#include <vector>\n/*\nThe plan is simple\n*/\n{CPP_RIGHT}"),
    "prototype": (CPP, fenced(CPP_RIGHT, f"int triple(int n);\n{CPP_MAIN}"), CPP_RIGHT),
    "types": (CPP, fenced(f"{CPP_TYPES}\n{CPP_MAIN}"), CPP_TYPES),
    "twice": (CPP, fenced(f"int triple(int n) {{ return 0; }}\n{CPP_RIGHT}"), CPP_RIGHT),
    "borrowed": (CPP, fenced("using namespace std;\nint add(int a, int b) { return a + b; }", "int triple(int n) { return add(n, 2 * n); }"), "using namespace std;\nint add(int a, int b) { return a + b; }\nint triple(int n) { return add(n, 2 * n); }"),
    "completion": (CPP, f"    return 3 * n;\n}}\n\n{CPP_MAIN}\nint other(", "int triple(int n){ return 3 * n; }"),
    "script": (CPP_SCRIPT, fenced("int main() {}", CPP_PROGRAM, "g++ a.cpp", "3\n1 2 3"), CPP_PROGRAM),
    "script and demo": (JS_SCRIPT, fenced("const twice = (n) => 2 * n", JS_PROGRAM, "console.log(twice(2))"), f"const twice = (n) => 2 * n\n{JS_PROGRAM}"),
    "script amid prose": (CPP_SCRIPT, f"We loop.\n\n{CPP_PROGRAM}\n\nThat is O(n).", CPP_PROGRAM),
}
# fmt: on


@pytest.mark.parametrize(("problem", "reply", "expected"), CASES.values(), ids=CASES)
def test_the_program_of_a_reply(problem, reply, expected):
    code = extract_code(reply, problem)
    assert (code and code.split()) == (expected and expected.split())


def test_a_text_of_several_lines_is_left_as_it_was():
    code = "const triple = (n) => `a;\n\n\nb`.length * n\n"
    assert extract_code(fenced(code), JS) == code


FRAGMENTS = [*'{}()\n`"é;', "```", "/*", "//", "*/", "return ", "triple", JS_RIGHT, CPP_MAIN, "\0"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=20).map("".join))
def test_any_reply_gives_code_or_none(reply):
    for problem in (JS, CPP, JS_SCRIPT, CPP_SCRIPT):
        code = extract_code(reply, problem)
        assert code is None or code.strip()


def test_the_same_reply_is_extracted_anew_for_another_language():
    problems = (Problem("p", ""), JS_SCRIPT, CPP_SCRIPT)
    assert len({extraction_id(problem, "reply") for problem in problems}) == 3


def test_a_block_that_would_stall_the_parser_is_passed_over():
    assert extract_code(fenced(CPP_RIGHT, "/* " * 30_000), CPP) == CPP_RIGHT + "\n"
