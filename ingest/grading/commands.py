"""Grading a program that a toolchain builds and runs, which is any that is not Python."""

import functools
import secrets
from collections.abc import Callable

from ingest.grading.sandbox.protocol import Command, Ending, Job
from ingest.grading.verdicts import TimeLimits, Verdict, judge_script
from ingest.grading.worker import Worker
from ingest.languages.pieces import joined, pieces_of
from ingest.languages.registry import LANGUAGES
from ingest.languages.toolchain import RUN_VARIABLE, Function, Recipe, Toolchain
from ingest.problems.problem import AssertTest, Problem, StdinTest

BUILD_SECONDS = 30
_DETAIL_CHARACTERS = 300


class _BuildError(Exception):
    pass


@functools.cache
def toolchain_of(language: str) -> Toolchain:
    """Raise UserError if this machine has none."""
    find = LANGUAGES[language].find_toolchain
    assert find is not None
    return find()


def grade_with_toolchain(
    worker: Worker, problem: Problem, code: str, limits: TimeLimits, memory_mb: int
) -> list[Verdict]:
    toolchain = toolchain_of(problem.language)
    if problem.entry_point:
        recipe = toolchain.tests(_function(problem, code), memory_mb)
    else:
        recipe = toolchain.script(code, memory_mb)
    try:
        job = Job("", limits.first, files=_built(worker, recipe))
    except _BuildError as error:
        return [Verdict("error", f"it does not compile: {error}")] * len(problem.tests)

    verdicts: list[Verdict] = []
    while len(verdicts) < len(problem.tests):
        test = problem.tests[len(verdicts)]
        if isinstance(test, StdinTest):
            ending = worker.run(job._replace(stdin=test.stdin, command=tuple(recipe.run)))
            verdicts.append(judge_script(ending, test))
        else:
            verdicts += _run_tests(worker.run, job, recipe.run, len(verdicts), len(problem.tests))
        if verdicts[-1].outcome == "timeout":
            job = job._replace(seconds=limits.after_a_timeout)
    return verdicts


def _function(problem: Problem, code: str) -> Function:
    language = LANGUAGES[problem.language]
    defined = {name for piece in pieces_of(code, language) for name in piece.defines}
    preamble = pieces_of(problem.preamble, language)
    first, *rest = (test for test in problem.tests if isinstance(test, AssertTest))
    return Function(
        code,
        problem.entry_point,
        given=joined([piece for piece in preamble if not piece.binds & defined]),
        replaced=joined([piece for piece in preamble if piece.binds & defined]),
        helpers=first.setup[0],
        tests=[first._replace(setup=first.setup[1:]), *rest],
    )


def _built(worker: Worker, recipe: Recipe) -> dict[str, bytes]:
    """Return the files for running the program."""
    files = recipe.files
    for build in recipe.builds:
        ending = worker.run(Job("", BUILD_SECONDS, b"", files=files, command=tuple(build)))
        if ending.kind != "done":
            raise _BuildError(ending.detail.strip())
        files = {build.product: ending.output}
    return files


def _run_tests(
    run: Callable[[Job], Ending], job: Job, command: Command, first: int, n_tests: int
) -> list[Verdict]:
    """Run the tests from `first` on in one process, and return at least one verdict."""
    secret = secrets.token_hex(16)
    told = command._replace(environment=(*command.environment, f"{RUN_VARIABLE}={secret} {first}"))
    ending = run(job._replace(command=tuple(told), steps=((),) * n_tests, first_step=first))
    lines = ending.output.split(b"\n", n_tests - first)[:-1]
    verdicts = [_verdict(line[:1000].decode(errors="replace"), secret) for line in lines]
    if ending.kind == "excess":  # The tests share the folder, so no one test is to blame.
        return [Verdict("error", ending.detail)] * min(len(verdicts) + 1, n_tests - first)
    if first + len(verdicts) < n_tests:
        detail = ending.detail or "the process ended during the test"
        verdicts.append(Verdict("timeout" if ending.kind == "timeout" else "error", detail))
    return verdicts


def _verdict(line: str, secret: str) -> Verdict:
    match line.split(" ", 3):
        case [given, "pass", seconds, _] if given == secret and seconds.replace(".", "", 1).isdecimal():
            return Verdict("pass", seconds=float(seconds))
        case [given, outcome, _, detail] if given == secret:
            return Verdict("wrong" if outcome == "wrong" else "error", detail[:_DETAIL_CHARACTERS])
    return Verdict("error", "the program wrote over its results")
