"""Small problems in JavaScript and C++, in the HumanEval-X layout."""

import shutil

import pytest

from ingest.problems.choice_of_language import read_problem

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
needs_gcc = pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not installed")

JS_RECORD = {
    "task_id": "JavaScript/0",
    "prompt": "const half = (n) => n / 2\n\n/*\n  Return three times the number that is given.\n"
    "  >>> triple(2)\n  6\n  */\nconst triple = (n) => {\n",
    "declaration": "const triple = (n) => {\n",
    "canonical_solution": "  return 3 * n\n}\n",
    "test": """const testTriple = () => {
  console.assert(true)
  console.assert(triple(0) === 0)
  const one = 1
  console.assert(JSON.stringify([triple(one)]) === JSON.stringify([3]))
  for (const n of [2, 4]) {
    console.assert(half(triple(n)) === 1.5 * n)
  }
}

testTriple()
""",
}
CPP_RECORD = {
    "task_id": "CPP/0",
    "prompt": "/*\nReturn three times the number that is given.\n>>> triple(2)\n6\n*/\n"
    "#include<vector>\nusing namespace std;\ndouble half(int n){ return n / 2.0; }\nint triple(int n){\n",
    "declaration": "int triple(int n){\n",
    "canonical_solution": "    return 3 * n;\n}\n",
    "test": """#undef NDEBUG
#include<assert.h>
bool issame(vector<int> a, vector<int> b){ return a == b; }
int main(){
    assert (triple(0) == 0);
    int one = 1;
    assert (issame({triple(one), 0}, {3, 0}));
    for (int n : {2, 4})
        assert (half(triple(n)) == 1.5 * n);
    return 0;
}
""",
}


def problem_of(record, language="python", **changes):
    record = record | changes
    return read_problem(str(record.get("task_id") or record["problem_id"]), record, language)


JS, CPP = problem_of(JS_RECORD), problem_of(CPP_RECORD)
