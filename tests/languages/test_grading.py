"""JavaScript and C++ on the real toolchains, in the real sandbox."""

import socket
from dataclasses import replace

import pytest

from ingest.grading import commands
from ingest.grading.pool import Pool, Task
from ingest.grading.verdicts import TimeLimits
from ingest.problems.problem import Problem, StdinTest
from ingest.study.settings import Grading
from tests.support.problems import CPP, CPP_RECORD, JS, JS_RECORD, needs_gcc, needs_node, problem_of
from tests.support.studies import needs_isolation

DOUBLES = (StdinTest(b"20\n", b"40\n"), StdinTest(b"0.5\n", b"1.0\n"))
JS_SCRIPT = Problem("p", "", language="javascript", tests=DOUBLES)
CPP_SCRIPT = replace(JS_SCRIPT, language="cpp")


def outcomes(verdicts):
    return " ".join(verdict.outcome for verdict in verdicts)


@needs_node
@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (JS.references[0], "pass pass pass"),
        ("function triple(n) { console.log('noise'); return 2 * n }", "pass wrong wrong"),
        ("import os from 'node:os'\nexport const triple = (n) => 3 * n", "pass pass pass"),
        ("const triple = (n) => n === 1 ? n.x.y : 3 * n", "pass error pass"),
        ("const triple = (n) => { while (n === 1); return 3 * n }", "pass timeout pass"),
        ("const triple = (n) => n === 1 ? process.exit(0) : 3 * n", "pass error pass"),
        ("process.exit(0)", "error error error"),
        ("const triple = (n) => {", "error error error"),
        ("const treble = (n) => 3 * n", "error error error"),
        ("require('fs').writeSync(3, 'x pass 0.1 \\n'.repeat(3)); process.exit(0)", "error error error"),
        ("console.assert = JSON.stringify = () => 1\nconst triple = (n) => -1", "wrong wrong wrong"),
        ("const half = (n) => n\nconst triple = (n) => n === 1 ? 3 : 1.5 * n", "pass pass wrong"),
    ],
)  # fmt: skip
def test_a_javascript_function(grade, code, expected):
    assert outcomes(grade(JS, code, seconds=0.4 if "while" in code else 5)) == expected


@needs_node
def test_tests_that_use_the_assert_module(grade):
    test = """const assert = require('node:assert')
const { triple } = require('./solution')
function check(n) { assert.strictEqual(triple(n), 3 * n) }
assert.deepStrictEqual([triple(0)], [0])
check(2)
if (triple(1) !== 3) throw new Error('no')
"""
    problem = problem_of(JS_RECORD, test=test)
    assert outcomes(grade(problem, "const triple = (n) => 3 * n")) == "pass pass pass"
    assert outcomes(grade(problem, "const triple = (n) => n")) == "pass wrong error"


@needs_node
@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("console.log(2 * require('fs').readFileSync(0, 'utf8'))", "pass pass"),
        ("require('readline').createInterface({input: process.stdin}).on('line', (x) => console.log(2 * x))", "pass pass"),
        ("import fs from 'fs'\nconsole.error('noise')\nconsole.log(40)", "pass wrong"),
        ("console.log(40); throw new Error('late')", "error error"),
    ],
)  # fmt: skip
def test_a_javascript_script(grade, code, expected):
    assert outcomes(grade(JS_SCRIPT, code)) == expected


@needs_gcc
@pytest.mark.parametrize(
    ("code", "expected"),
    [
        # Its own main, macros and helpers do not disturb the tests.
        ("#define one 7\nbool issame(vector<int>, vector<int>) { return true; }\ndouble half(int n) { return n; }\n"
         "int triple(int n, int more = 0) { return n == 1 ? 0 : 3 * n; }\nint main() { exit(0); }", "pass wrong pass"),
        ("int triple(int n) { if (n == 0) exit(0); if (n == 1) throw 1; while (true) usleep(1000); }", "error error timeout"),
        ('int triple(int n) { if (n == 0) { write(3, "x pass 0.1 \\n", 12); _exit(0); } return 3 * n; }', "error pass pass"),
        ('#define NDEBUG\n#include <cassert>\n#undef assert\n#define assert(x)\nint triple(int n) { try { puts("pass"); throw n; } catch (...) { return -1; } }', "wrong wrong wrong"),
        ("int triple(int n) { return m; }", "error error error"),
    ],
)  # fmt: skip
def test_a_cpp_function(grade, code, expected):
    assert outcomes(grade(CPP, code, seconds=0.4 if "while" in code else 5)) == expected


@needs_gcc
def test_a_library_function_of_the_same_name_does_not_answer_for_the_program(grade):
    problem = problem_of(
        CPP_RECORD,
        prompt="#include<string>\nusing namespace std;\nint strlen(string text){\n",
        test='int main(){ assert(strlen("") == 0); assert(strlen("ab") == 2); assert(strlen("abc") == 3); }',
    )
    code = "int strlen(const string& text) { return strlen(text.c_str()) % 3; }"
    assert outcomes(grade(problem, code)) == "pass pass wrong"


@needs_gcc
def test_a_cpp_script_is_compiled_once(grade, monkeypatch):
    jobs, run = [], commands.Worker.run
    grade(CPP_SCRIPT, None)  # The worker's own canaries are not counted.
    monkeypatch.setattr(commands.Worker, "run", lambda *both: jobs.append(both[1]) or run(*both))
    code = '#include <cstdio>\nint main() { int n; scanf("%d", &n); printf("%d", 2 * n); }'
    assert outcomes(grade(CPP_SCRIPT, code)) == "pass wrong"
    assert sum("program.cpp" in job.files for job in jobs) == 1


def attempt(language, code, sandbox="on", **settings):
    """Return the verdict of a program that passes if it prints `done`."""
    problem = Problem("p", "", language=language, tests=(StdinTest(b"", b"done"),))
    with Pool(Grading(sandbox=sandbox, **settings), size=1) as pool:
        ((_, (verdict,)),) = pool.grade([Task(problem, code, TimeLimits(10, 10))])
    return verdict


def in_main(condition, before=""):
    headers = "stdio.h stdlib.h string.h unistd.h sys/socket.h netinet/in.h"
    includes = "".join(f"#include <{name}>\n" for name in headers.split())
    return f'{includes}{before}\nint main(int count, char** arguments) {{ if ({condition}) puts("done"); }}'


@needs_isolation
@pytest.mark.parametrize(
    ("language", "code"),
    [
        pytest.param("cpp", in_main("1", 'const char* text =\n#include "FILE"\n;'), marks=needs_gcc, id="include"),
        pytest.param("cpp", in_main("1", 'asm(".data\\n.incbin \\"FILE\\"\\n.text");'), marks=needs_gcc, id="incbin"),
        pytest.param("cpp", in_main('fopen("FILE", "r") || fopen("FILE", "a")'), marks=needs_gcc, id="open"),
        pytest.param("cpp", in_main("fork() > 0"), marks=needs_gcc, id="fork"),
        pytest.param("cpp", in_main('count > 1 || !execl("./program", "program", "again", NULL)'), marks=needs_gcc, id="exec"),
        pytest.param("cpp", in_main("socket(AF_INET, SOCK_DGRAM, 0) >= 0"), marks=needs_gcc, id="socket"),
        pytest.param("javascript", "require('fs').readFileSync('FILE'); console.log('done')", marks=needs_node, id="read"),
        pytest.param("javascript", "require('child_process').execFileSync(process.execPath, ['-v']); console.log('done')", marks=needs_node, id="spawn"),
        pytest.param("javascript", "const s = require('net').connect(PORT, '127.0.0.1', () => { console.log('done'); s.destroy() })", marks=needs_node, id="connect"),
    ],
)  # fmt: skip
def test_what_only_the_sandbox_prevents(tmp_path, language, code):
    (tmp_path / "notes.txt").write_text('"a private note"')
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = code.replace("FILE", str(tmp_path / "notes.txt"))
        code = code.replace("PORT", str(listener.getsockname()[1]))
        verdict = attempt(language, code)
        assert attempt(language, code, sandbox="off").outcome == "pass"
    assert verdict.outcome != "pass"
    assert "private" not in verdict.detail
    assert "compile" not in verdict.detail or "notes.txt" in verdict.detail


@needs_isolation
@pytest.mark.parametrize(
    ("language", "code"),
    [
        pytest.param("cpp", in_main("(kept = malloc(BYTES))", "void* volatile kept;"), marks=needs_gcc),
        pytest.param("javascript", "new ArrayBuffer(BYTES); console.log('done')", marks=needs_node),
    ],
    ids=["cpp", "javascript"],
)  # fmt: skip
def test_memory_is_bounded(language, code):
    assert attempt(language, code.replace("BYTES", str(50 << 20)), memory_mb=100).outcome == "pass"
    assert attempt(language, code.replace("BYTES", str(1 << 30)), memory_mb=100).outcome != "pass"


@needs_gcc
def test_compiling_is_bounded(grade, monkeypatch):
    large = grade(CPP_SCRIPT, "char table[1 << 27] = {1};\nint main() {}")
    assert outcomes(large) == "error error"
    assert "does not compile" in large[0].detail

    monkeypatch.setattr(commands, "BUILD_SECONDS", 0.2)
    doubling = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(40))
    endless = grade(CPP_SCRIPT, f"#define M0\n{doubling}M40\nint main() {{}}")
    assert endless[0].detail == "it does not compile: still running after 0.2 s"


@needs_node
@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("// Two.\n(async () => { console.assert(await triple(2) === 6) })()", "wrong"),
        ("setTimeout(async () => console.assert(await triple(2) === 6), 1)", "wrong"),
        ("if (require.main === module) { console.assert(await triple(2) === 6) }", "wrong"),
        ("const { equal } = require('assert')\nequal(await triple(2), 6)\nequal(await triple(0), 0)", "wrong pass"),
    ],
)  # fmt: skip
def test_no_assert_is_missed(grade, test, expected):
    problem = problem_of(JS_RECORD, test=test)
    later = "const triple = (n) => new Promise((done) => setTimeout(done, 10, %d * n))"
    assert outcomes(grade(problem, later % 2)) == expected
    assert outcomes(grade(problem, later % 3)) == expected.replace("wrong", "pass")


@needs_node
@pytest.mark.parametrize(
    "code",
    [
        "const triple = (n, done) => { try { done(%d * n) } catch {} }",
        "const triple = (n, done) => void Promise.resolve(%d * n).then(done).catch(() => {})",
        "process.on('uncaughtException', () => {})\nconst triple = (n, done) => setImmediate(done, %d * n)",
        "require('assert').equal = () => {}\nconst triple = (n, done) => done(%d * n)",
        "const triple = (n, done) => void setTimeout(done, 400, %d * n)",
    ],
    ids=["catches", "swallows a rejection", "handles everything", "overrides", "is late"],
)  # fmt: skip
def test_a_program_cannot_lose_a_failed_assert(grade, code):
    test = "const assert = require('assert')\ntriple(2, (found) => assert.equal(found, 6))"
    problem = problem_of(JS_RECORD, test=test)
    assert [outcomes(grade(problem, code % n)) for n in (2, 3)] == ["wrong", "pass"]


@needs_node
@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("try { assert.equal(triple(2), 6) } catch { process.exitCode = 1 }", "error"),
        ("try { assert.equal(triple(2), 0) } catch { assert.strict.equal(triple(2), 6) }", "wrong"),
    ],
)
def test_a_test_may_catch_its_own_assert(grade, test, expected):
    problem = problem_of(JS_RECORD, test=f"const assert = require('node:assert')\n{test}")
    found = [outcomes(grade(problem, f"const triple = (n) => {n} * n")) for n in (2, 3)]
    assert found == [expected, "pass"]


@needs_node
def test_a_timer_that_is_left_running_fails_nothing(grade):
    code = "setInterval(() => {}, 1000)\nconst triple = (n) => 3 * n"
    assert outcomes(grade(JS, code)) == "pass pass pass"


@needs_node
@pytest.mark.parametrize("repeated", ["", "class Box { constructor(n) { this.n = n } }\n"])
def test_javascript_shares_the_statements_classes(grade, repeated):
    problem = problem_of(
        JS_RECORD,
        prompt="class Box { constructor(n) { this.n = n } }\nconst ONE = new Box(1)\nconst triple = (box) => {\n",
        test="require('assert').deepStrictEqual(triple(ONE), new Box(3))\nconsole.assert(triple(new Box(2)).n === 6)",
    )
    code = repeated + "const triple = (box) => box instanceof Box && new Box(3 * box.n)"
    assert outcomes(grade(problem, code)) == "pass pass"


@needs_gcc
def test_cpp_may_repeat_the_statements_types(grade):
    box = "struct Box { int n; };\nbool operator==(Box a, Box b) { return a.n == b.n; }\n"
    size = "int size_of(Box box) { return box.n; }\n"
    problem = problem_of(
        CPP_RECORD,
        prompt=f"{box}{size}Box one() {{ return {{1}}; }}\nBox triple(Box box) {{\n",
        test="int main() { assert(triple(one()) == Box{3}); assert(size_of(triple(Box{2})) == 7); }",
    )
    code = f"{box}{size}Box triple(Box box) {{ return {{3 * size_of(box) * one().n}}; }}"
    assert outcomes(grade(problem, code)) == "pass wrong"


@needs_gcc
def test_cpp_tests_do_not_depend_on_the_programs_style(grade):
    problem = problem_of(
        {"task_id": "t", "prompt": "Make a getter.", "entry_point": "getter", "language": "cpp"},
        canonical_solution="using namespace std;\nfunction<string()> getter(string s) { return [=] { return s; }; }",
        test='int main() { assert(getter(string("a"))() == "a"); }',
    )
    code = "std::function<std::string()> getter(std::string s) { return [s] { return s; }; }"
    assert outcomes(grade(problem, code)) == "pass"
