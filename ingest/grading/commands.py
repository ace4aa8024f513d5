"""Grading a program that a toolchain builds and runs, which is any that is not Python."""

import functools
import secrets

from ingest.grading.forms.script import judge_output
from ingest.grading.reports import settled
from ingest.grading.sandbox.protocol import Command, Job
from ingest.grading.verdicts import DETAIL_CHARACTERS, TimeLimits, Verdict
from ingest.grading.worker import Worker
from ingest.languages.functions import function_of
from ingest.languages.registry import LANGUAGES
from ingest.languages.toolchain import RUN_VARIABLE, Recipe, Toolchain
from ingest.problems.problem import Problem, StdinTest
from warehouse.errors import UserError
from warehouse.keys import key_of

VERSION = 3
"""Raise this when a change here or to a toolchain could give a stored program another outcome."""

BUILD_SECONDS = 30


class _BuildError(Exception):
    pass


@functools.cache
def toolchain_of(language: str) -> Toolchain:
    """Raise UserError if this machine has none."""
    find = LANGUAGES[language].find_toolchain
    assert find is not None
    return find()


def toolchain_key(language: str) -> str:
    """A run that grades nothing needs no toolchain, so a missing one is no error here."""
    try:
        return key_of(VERSION, language, toolchain_of(language).description)
    except UserError:
        return key_of(language)


def grade_with_toolchain(
    worker: Worker, problem: Problem, code: str, limits: TimeLimits, memory_mb: int
) -> list[Verdict]:
    toolchain = toolchain_of(problem.language)
    if problem.entry_point:
        recipe = toolchain.tests(function_of(problem, code), memory_mb)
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
            verdicts.append(judge_output(ending, test, problem))
        else:
            verdicts += _run_tests(worker, job, recipe.run, len(verdicts), len(problem.tests))
        if verdicts[-1].outcome == "timeout":
            job = job._replace(seconds=limits.after_a_timeout)
    return verdicts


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
    worker: Worker, job: Job, command: Command, first: int, n_tests: int
) -> list[Verdict]:
    """Run the tests from `first` on in one process, and return at least one verdict."""
    secret = secrets.token_hex(16)
    told = command._replace(environment=(*command.environment, f"{RUN_VARIABLE}={secret} {first}"))
    steps = (("call", ()),) * n_tests  # Only counted, to give each test a clock of its own.
    ending = worker.run(job._replace(command=tuple(told), steps=steps, first_step=first))
    lines = ending.output.split(b"\n", n_tests - first)[:-1]
    verdicts = [_verdict(line[:1000].decode(errors="replace"), secret) for line in lines]
    return settled(ending, verdicts, n_tests - first)


def _verdict(line: str, secret: str) -> Verdict:
    match line.split(" ", 3):
        case [given, "pass", seconds, _] if (
            given == secret and seconds.replace(".", "", 1).isdecimal()
        ):
            return Verdict("pass", seconds=float(seconds))
        case [given, outcome, _, detail] if given == secret:
            return Verdict("wrong" if outcome == "wrong" else "error", detail[:DETAIL_CHARACTERS])
    return Verdict("error", "the program wrote over its results")
