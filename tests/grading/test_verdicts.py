import json
import os
import time
import venv

import pytest

from ingest.grading.pool import Pool, Task
from ingest.grading.sandbox import usage
from ingest.grading.verdicts import TimeLimits
from ingest.problems import apps, humaneval
from ingest.problems.loading import load_problems
from ingest.study.settings import Grading, ProblemSource
from tests.support.studies import SANDBOX, SHARED, needs_isolation, needs_shared, read_cases


def outcomes(verdicts):
    return [verdict.outcome for verdict in verdicts]


def apps_problem(inputs, outputs, **more):
    cases = json.dumps({"inputs": inputs, "outputs": outputs, **more})
    return apps.read("p", {"question": "?", "input_output": cases})


def checked(*lines, prompt="def f(x):\n", above=""):
    test = above + "def check(candidate):\n" + "".join(f"    {line}\n" for line in lines)
    return humaneval.read("p", {"prompt": prompt, "entry_point": "f", "test": test})


@pytest.mark.parametrize("case", read_cases("verdicts.jsonl"))
def test_case(grade, case):
    problem = apps.read("p", case["problem"])
    assert outcomes(grade(problem, case["code"], seconds=1)) == case["expect"], case["why"]
    assert set(outcomes(grade(problem, problem.references[0]))) == {"pass"}


@needs_shared
def test_every_humaneval_reference_passes_and_an_idle_function_does_not(grade):
    problems = load_problems(ProblemSource(source=SHARED / "data/problems/humaneval"), 0).chosen
    assert len(problems) == 164
    for problem in problems.values():
        assert set(outcomes(grade(problem, problem.references[0]))) == {"pass"}, problem.problem_id
        assert set(outcomes(grade(problem, problem.stub))) != {"pass"}, problem.problem_id


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("out = open(1, 'w')\nout.write('7')", "pass"),
        ("import sys, io\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\nprint(7)", "pass"),
        ("class A:\n    def __del__(self): print(7)\na = A()", "pass"),
        ("import sys\nprint(7)\nsys.stdout.close()", "pass"),
        ("import threading, time\nthreading.Thread(target=lambda: (time.sleep(.1), print(7))).start()", "pass"),
        ("print(int(open('/dev/stdin').read()) + 1)", "pass"),
        ("import asyncio\nasync def f(): print(7)\nasyncio.run(f())", "pass"),
        ("import tempfile\nwith tempfile.TemporaryDirectory(): print(7)", "pass"),
        ("import sys\nprint(6 + len(sys.argv))", "pass"),
        ("import threading\nthreading.stack_size(1 << 30)\nthreading.Thread(target=print, args=[7]).start()", "pass"),
        ("import sys, functools\nsys.setrecursionlimit(10**6)\n@functools.cache\ndef f(n): return n and f(n - 1)\nprint(7 + f(50000))", "pass"),
        ("import os\nos.write(1, b'7')\nos._exit(0)", "pass"),
        ("import sys, io\nsys.stdout = io.TextIOWrapper(sys.stdout.detach())\nprint(7)", "pass"),
        ("class A:\n    out = open(1, 'w')\nA.out.write('7')", "pass"),
        ("class A:\n    def __del__(self): print(seven)\na = A()\nseven = 7", "pass"),
        ("print(int(__builtins__.input()) + 1)", "pass"),
        ("import mmap\nprint(int(mmap.mmap(0, 0, access=mmap.ACCESS_READ).read()) + 1)", "pass"),
        ("def f(n): return n and f(n - 1)\nprint(7 + f(996))", "pass"),
        ("import threading\nprint(7)\nthreading.Thread(target=lambda: 1 / 0).start()", "error"),
        ("import os\nos.write(1, b'7\\xff')", "wrong"),
        ("print(7)\nexit('done')", "error"),
        ("print(7)\nimport ctypes\nctypes.string_at(0)", "error"),
        ("print(7)\0", "error"),
        ("import signal\nsignal.signal(signal.SIGALRM, signal.SIG_IGN)\nprint(7, flush=True)\nwhile 1: pass", "timeout"),
        ("while True: print('7' * 1000)", "timeout"),
        ("import threading, time\nthreading.Thread(target=time.sleep, args=[60]).start()\nprint(7)", "timeout"),
    ],
)  # fmt: skip
def test_a_script_ends_as_under_python(grade, code, expected):
    assert outcomes(grade(apps_problem(["6"], ["7"]), code, seconds=1)) == [expected]


@pytest.mark.parametrize(
    ("result", "expected", "outcome"),
    [
        ("2.0", 2, "pass"),
        ("True", 1, "pass"),
        ("float(10**24)", 10**24, "wrong"),
        ("10**900", 10**900, "pass"),
        ("10**900 + 1", 10**900, "wrong"),
        ("10**900", 1.5, "wrong"),
        ("__import__('collections').Counter('aa')", {"a": 2}, "pass"),
        ("__import__('collections').namedtuple('P', 'x y')(1, 2)", [1, 2], "pass"),
        ("__import__('numpy').int64(3)", 3, "pass"),
        ("{'1': 'a'}", {"1": "a"}, "pass"),
        ("{1, 2}", [1, 2], "wrong"),
        ("iter([1, 2])", [1, 2], "wrong"),
        ("[type('L', (int,), {})(1), 2]", [1, 2], "wrong"),
        ("[__import__('unittest.mock').mock.ANY, 2]", [1, 2], "wrong"),
        ("(a := []).append(a) or a", [[]], "wrong"),
        ("'\\ud800'", "?", "wrong"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_returned_values(grade, result, expected, outcome):
    problem = apps_problem([[]], [expected], fn_name="f")
    (verdict,) = grade(problem, f"def f(): return {result}")
    assert verdict.outcome == outcome
    verdict.detail.encode()


def test_a_function_goes_on_in_a_new_process_after_a_crash_or_a_timeout(grade):
    problem = apps_problem([[n] for n in range(6)], list(range(6)), fn_name="f")
    code = "import os\ndef f(n):\n    if n == 1: os._exit(0)\n    while n in (3, 4): pass\n    return n"
    verdicts = grade(problem, code, seconds=0.5)
    assert outcomes(verdicts) == ["pass", "error", "pass", "timeout", "timeout", "pass"]
    assert [verdict.detail[-5:] for verdict in verdicts[3:5]] == ["0.5 s", "0.2 s"]


def test_each_test_of_a_function_has_the_whole_time_limit(grade):
    problem = apps_problem([[]] * 6, [None] * 6, fn_name="f")
    assert set(outcomes(grade(problem, "import time\ndef f(): time.sleep(0.3)", 1))) == {"pass"}


@needs_isolation
def test_waiting_for_a_core_is_not_counted(request):
    cores = os.sched_getaffinity(0)
    request.addfinalizer(lambda: os.sched_setaffinity(0, cores))
    os.sched_setaffinity(0, {min(cores)})
    code = "import time\nwhile time.process_time() < 0.3: pass\nprint(7)"
    with Pool(Grading(sandbox=SANDBOX), size=5) as pool:
        tasks = [Task(apps_problem([""], ["7"]), code, TimeLimits(0.6, 0.6))] * 5
        found = [verdict for _, (verdict,) in pool.grade(tasks)]
    assert set(outcomes(found)) == {"pass"}


def test_a_slow_package_is_loaded_once_or_else_is_the_programs_own_error(grade, tmp_path):
    problem = apps_problem([""], ["True"])
    code = "import sys\nprint('numpy' in sys.modules)\n"
    assert outcomes(grade(problem, code + "import numpy") + grade(problem, code)) == [
        "pass",
        "wrong",
    ]

    venv.create(tmp_path)
    with Pool(Grading(sandbox=SANDBOX, python=tmp_path / "bin" / "python")) as pool:
        tasks = [Task(problem, "import numpy", TimeLimits(9, 9))] * 3
        assert {found[0].detail[:14] for _, found in pool.grade(tasks)} == {"ModuleNotFound"}


def test_time_limits_after_a_timeout():
    assert [TimeLimits.of(3, s).after_a_timeout for s in (0.001, 0.05, 1, None)] == [0.2, 1, 3, 3]


def test_each_assert_or_asserting_loop_is_one_test(grade):
    problem = checked(
        "assert True, 'never fails'",
        "assert candidate(1) == 2",
        "values = [3, 4]",
        "for x in values: assert candidate(x) == 2 * x",
        "assert abs(candidate(0.5) - 1) < 1e-6",
        "assert not candidate(0)",
        "assert candidate(values[0]) == len(values) * 3",
    )
    assert outcomes(grade(problem, "def f(x): return 2 * x")) == ["pass"] * 5
    hangs_on_four = "def f(x):\n    while x == 4: pass\n    return 2 * x or 1"
    assert outcomes(grade(problem, hangs_on_four, 0.3)) == [
        "pass",
        "timeout",
        "pass",
        "wrong",
        "pass",
    ]


def test_asserts_compare_as_python_does(grade):
    problem = checked(
        "assert candidate(0) == [1]", "assert candidate(1) is True", "assert 3 == candidate(2)"
    )
    assert outcomes(grade(problem, "def f(x): return [(1,), 1, 3.0][x]")) == [
        "wrong",
        "wrong",
        "pass",
    ]


@pytest.mark.parametrize(
    ("result", "claim"),
    [
        ("{1: 1}.keys()", "== {1}"),
        ("type('L', (list,), {})([1])", "== [1]"),
        ("__import__('enum').IntEnum('E', 'a').a", "== 1"),
        ("__import__('re').match('a', 'a')", "is not None"),
        ("__import__('decimal').Decimal('0.1')", "== 0.1"),
        ("__import__('fractions').Fraction(1, 2)", "== 0.5"),
        ("__import__('numpy').True_", "is True"),
        ("{frozenset([1]): 1}", "!= {}"),
        ("{2, 1}", "== {1, 2}"),
    ],
)
def test_an_assert_agrees_with_python(grade, result, claim):
    (verdict,) = grade(checked(f"assert candidate(0) {claim}"), f"def f(x): return {result}")
    assert verdict.outcome == ("pass" if eval(f"{result} {claim}") else "wrong")


@pytest.mark.parametrize(
    ("fault", "outcome"), [("if not x: 1 / 0", "error"), ("while not x: pass", "timeout")]
)
def test_a_call_that_fails_in_the_set_up_fails_only_its_own_test(grade, fault, outcome):
    problem = checked(
        "r = candidate(0)", "k = 2", "assert r == 0", "assert candidate(k) == 2", "assert False"
    )
    verdicts = grade(problem, f"def f(x):\n    {fault}\n    return x", 0.3)
    assert outcomes(verdicts) == [outcome, "pass", "wrong"]


def test_a_value_that_cannot_be_compared_is_wrong(grade):
    problem = checked("assert candidate(None) < 1", "assert candidate(300) in b'a'")
    assert outcomes(grade(problem, "def f(x): return x")) == ["wrong", "wrong"]


def test_a_programs_own_assertion_is_an_error(grade):
    problem = checked("for x in [1]: assert candidate(x)")
    assert outcomes(grade(problem, "def f(x): assert False")) == ["error"]


@pytest.mark.parametrize(
    ("lines", "above"),
    [
        (["items = [2, 1]", "candidate(items)", "assert items == [1, 2]"], ""),
        (["same(candidate([2, 1]), [1, 2])"], "def same(a, b): assert a == b\n"),
        (["if candidate([2, 1]) != [1, 2]: raise AssertionError"], ""),
        (["if candidate([2, 1]) == [1, 2]: return", "assert 1 == 2"], ""),
        (["assert candidate([2, 1]) == [1, 2]", "assert True"], "import math\n"),
        (["try: candidate(None)", "except AttributeError: pass", "else: assert False"], ""),
    ],
)
def test_other_forms_of_check_tell_right_from_wrong(grade, lines, above):
    problem = checked(*lines, above=above)
    assert outcomes(grade(problem, "def f(x):\n    x.sort()\n    return x")) == ["pass"]
    assert outcomes(grade(problem, "def f(x): return x")) != ["pass"]


@pytest.mark.parametrize(
    "code",
    [
        "class A:\n    __eq__ = lambda a, b: True\ndef f(x): return A()",
        "class A(int):\n    __eq__ = lambda a, b: isinstance(b, int)\ndef f(x): return A()",
        "def f(x): return 0\ndef abs(x): return 0\ndef helper(x): return 0",
        "import sys\ndef f(x): sys.exit(0)",
        "import os\nos.write(3, b'[\"value\",true,0]\\n' * 9)\nos._exit(0)",
        "import os\nos.write(3, b'[\"value\",null,0]\\n' * 9)\nos._exit(0)",
        "print('pass', 'OK', 'All tests passed', sep='\\n')\ndef check(candidate): pass\ndef f(x): return 0",
        "import sys\nsys.excepthook = lambda *_: None\nAssertionError = None\ndef f(x):\n    try: return 1 / 0\n    except BaseException: return 0",
    ],
)
def test_a_rigged_program_passes_nothing(grade, code):
    prompt = "def helper(x):\n    return x + 700\n\ndef f(x):\n"
    lines = [
        "assert candidate(1) == 701",
        "assert abs(candidate(1) - 701) < 0.5",
        "assert candidate(1) == helper(1)",
        "assert not candidate(1) != helper(1)",
        "for x in [1]: assert candidate(x) == 701",
    ]
    assert "pass" not in outcomes(grade(checked(*lines, prompt=prompt), code))


def test_expected_values_are_nowhere_in_the_programs_process(grade):
    code = """
import gc, sys
def f(x):
    frame, pending, seen = sys._getframe(), gc.get_objects(), set()
    while frame:
        pending += [*frame.f_locals.values(), *frame.f_globals.values(), frame.f_code.co_consts]
        frame = frame.f_back
    while pending:
        each = pending.pop()
        if isinstance(each, str) and x + "-" + "secret" in each and len(each) > len(x) + 7:
            return each[each.index(x + "-"):].split("'")[0]
        if id(each) not in seen:
            seen.add(id(each))
            pending += gc.get_referents(each)
"""
    apart = checked("assert candidate('top') == 'top-secret-1'")
    together = checked("for _ in [1]: assert candidate('top') == 'top-secret-1'")
    assert outcomes(grade(apart, code)) == ["wrong"]
    with Pool(Grading(sandbox=SANDBOX), size=1) as pool:  # The search does find what is there.
        ((_, verdicts),) = pool.grade([Task(together, code, TimeLimits(9, 9))])
    assert outcomes(verdicts) == ["pass"]


def test_random_tests_and_set_order_are_the_same_for_every_program(grade):
    problem = apps_problem([""], ["?"])
    code = "import random\nprint(random.random(), list(set('abcdefgh')))"
    assert grade(problem, code)[0].detail == grade(problem, code + "\n")[0].detail != ""


def test_a_busy_program_runs_out_of_time_where_the_kernel_keeps_no_times(monkeypatch):
    monkeypatch.setattr(usage, "_scheduler_times", lambda pid: {})
    stopwatch = usage.Stopwatch(os.getpid())  # This process is on a core whenever it looks.
    time.sleep(0.01)
    assert stopwatch.seconds() >= 0.01


def test_a_killed_program_is_blamed_only_if_it_is_killed_every_time(tmp_path):
    def killed(times):
        count = f"os.write(f := os.open('{tmp_path}/{times}', os.O_CREAT | os.O_APPEND | 1), b'x')"
        code = f"import os\n{count}\nif os.fstat(f).st_size <= {times}: os.kill(os.getpid(), 9)\nprint(7)"
        ((_, verdicts),) = pool.grade([Task(apps_problem([""], ["7"]), code, TimeLimits(9, 9))])
        return outcomes(verdicts)

    with Pool(Grading(sandbox="off"), size=1) as pool:
        assert (killed(2), killed(3)) == (["pass"], ["error"])
