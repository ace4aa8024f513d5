"""Programs whose verdicts are known, on which a worker is proven before it grades a real one."""

from collections.abc import Sequence
from dataclasses import replace

from ingest.grading.commands import grade_with_toolchain, toolchain_of
from ingest.grading.forms.registry import grade
from ingest.grading.verdicts import TimeLimits, Verdict
from ingest.grading.worker import Worker, cannot_isolate
from ingest.languages.registry import LANGUAGES
from ingest.problems.problem import AssertTest, CallTest, Problem, StdinTest
from ingest.study.settings import Grading
from warehouse.errors import UserError

_LIMITS = TimeLimits(30, 30)
# Each problem has a test that doubling passes, and then one that it must not.
_ANSWERS = (40, 20)
_SCRIPT = Problem("canary", "", tests=tuple(StdinTest(b"20\n", b"%d\n" % n) for n in _ANSWERS))
_FUNCTION = Problem(
    "canary", "", entry_point="twice", tests=tuple(CallTest([20], n) for n in _ANSWERS)
)
_IN_PYTHON = (
    (_SCRIPT, "import decimal\nprint(decimal.Decimal(input()) * 2)"),
    (_FUNCTION, "def twice(n): return 2 * n"),
)
_LISTS_THE_ROOT = "import os\nos.listdir('/')\nprint(40)"


def check_python(worker: Worker, settings: Grading) -> None:
    for problem, code in _IN_PYTHON:
        fix = "check `python`, `preload` and `memory_mb`, and that seccomp is allowed."
        _expect_right_then_wrong(grade(worker, problem, code, _LIMITS), "python", fix)
    (escape,) = grade(worker, replace(_SCRIPT, tests=_SCRIPT.tests[:1]), _LISTS_THE_ROOT, _LIMITS)
    if settings.sandbox == "on" and escape.outcome == "pass":
        raise cannot_isolate("a test program could read outside its folder")


def check_toolchain(worker: Worker, language: str, memory_mb: int, *, is_function: bool) -> None:
    canary = toolchain_of(language).canary
    code, problem = canary.script, replace(_SCRIPT, language=language)
    if is_function:
        asserts = [AssertTest(("",), f"{canary.asserts}(twice(20) == {n});") for n in _ANSWERS]
        code, problem = canary.function, replace(_FUNCTION, language=language, tests=tuple(asserts))
    verdicts = grade_with_toolchain(worker, problem, code, _LIMITS, memory_mb)
    fix = "check `memory_mb`, and that TMPDIR names a folder where programs may be run."
    _expect_right_then_wrong(verdicts, language, fix)


def _expect_right_then_wrong(verdicts: Sequence[Verdict], language: str, fix: str) -> None:
    for verdict, expected in zip(verdicts, ("pass", "wrong"), strict=True):
        if verdict.outcome != expected:
            raise UserError(
                f"the grader failed its self-test in {LANGUAGES[language].title}: a program that "
                f"should get `{expected}` got `{verdict.outcome}` ({verdict.detail}).",
                where="study.toml, section [grading]",
                fix=fix,
            )
