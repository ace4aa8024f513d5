"""Running a program, in the confined child: as a script, or as a function under its tests."""

from __future__ import annotations

import atexit
import builtins
import functools
import gc
import io
import json
import os
import sys
import threading
import time
import types
import typing
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .plain import NotPlainError, as_python_compares, encode, refuse_rigged
from .protocol import MAX_OUTPUT_BYTES, Job

REPORT_DESCRIPTOR = 3
"""Takes a function's results, or the exception that ended a script."""
_TEST_FILE = "<test>"
_TYPING_NAMES = {name: getattr(typing, name) for name in typing.__all__}
_BUFFERED_FILES = (io.TextIOWrapper, io.BufferedWriter)
_OUR_FRAMES = 12
to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


@functools.lru_cache(maxsize=4096)
def _compiled(source: str, mode: str) -> types.CodeType:
    return compile(source, _TEST_FILE, mode, dont_inherit=True)


def compile_tests(job: Job) -> None:
    """Compile the problem's own code in the server, once for all the programs that it forks."""
    try:
        _compiled(job.preamble, "exec")
        for step in job.steps:
            if step[:1] == ("value",):
                _, setup, source = step
                for statement in setup:
                    _compiled(statement, "exec")
                _compiled(source, "eval")
    except SyntaxError:
        return  # The child meets it again, and reports it as the test's error.


def run_script(job: Job) -> int:
    """Run the code as `python program.py` would, and return its exit status."""
    failures = []

    def fail(error: BaseException | None) -> None:
        if not (isinstance(error, SystemExit) and error.code in (None, 0)):
            failures.append(os.write(REPORT_DESCRIPTOR, describe(error).encode(errors="replace")))

    sys.modules["__main__"] = types.ModuleType("__main__")
    threading.excepthook = lambda uncaught: fail(uncaught.exc_value)
    try:
        _execute(job.code, vars(sys.modules["__main__"]))
    except BaseException as error:
        fail(error)
    _shut_down()
    return 1 if failures else 0


def _shut_down() -> None:
    """Do the parts of the interpreter's shutdown that can print. All of it takes milliseconds."""
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    _flush(sys.stdout)
    for stream in [each for each in gc.get_objects() if type(each) in _BUFFERED_FILES]:
        _flush(stream)
    sys.stdin, sys.stdout = sys.__stdin__, sys.__stdout__
    del sys.modules["__main__"]
    gc.collect()
    _flush(sys.stdout)


def run_steps(job: Job) -> int:
    """Report a line for each remaining test: `[kind, value or message, seconds]`."""
    started = time.process_time()
    written = 0
    try:
        perform = _load(job)
    except BaseException as error:
        return fail_every_step(job, error)
    for step in job.steps[job.first_step :]:
        kind, value = _attempt(perform, step)
        now = time.process_time()
        line = to_json([kind, value, now - started]) + "\n"
        if written and written + len(line) > MAX_OUTPUT_BYTES:
            break  # The next process starts at this test, with the whole allowance.
        written += os.write(REPORT_DESCRIPTOR, line.encode())
        started = now
    return 0


def fail_every_step(job: Job, error: BaseException) -> int:
    line = to_json(["error", describe(error), 0.0]) + "\n"
    os.write(REPORT_DESCRIPTOR, line.encode() * (len(job.steps) - job.first_step))
    return 0


def load_program(job: Job, given: dict[str, Any]) -> dict[str, Any]:
    """Run the program's top level, and return its names."""
    module = sys.modules["program"] = types.ModuleType("program")
    program = vars(module)
    program.update(given)
    exec(_compiled(job.preamble, "exec"), program)
    _execute(job.code, program)
    return program


def entry_point_of(program: dict[str, Any], job: Job) -> Any:
    if job.entry_point not in program:
        raise NameError(f"the program does not define {job.entry_point}")
    return program[job.entry_point]


def _load(job: Job) -> Callable[[tuple[Any, ...]], Any]:
    """Return the function that performs one step on the program."""
    is_call = job.steps[0][0] == "call"
    program = load_program(job, _TYPING_NAMES if is_call else {})
    if is_call and hasattr(program.get("Solution"), job.entry_point):
        return lambda step: getattr(program["Solution"](), job.entry_point)(*step[1])
    function = entry_point_of(program, job)
    if is_call:
        return lambda step: function(*step[1])

    # Tests see the program's names, except those that would replace a built-in such as abs.
    names = {name: value for name, value in program.items() if name not in vars(builtins)}
    names[job.entry_point] = function if isinstance(function, type) else _guarded(function)
    for _, setup, _ in job.steps[: job.first_step]:
        _set_up(setup, names)

    def perform(step: tuple[Any, ...]) -> Any:
        _, setup, source = step
        for error in _set_up(setup, names):
            raise error
        return as_python_compares(eval(_compiled(source, "eval"), names))

    return perform


def _set_up(statements: tuple[str, ...], names: dict[str, Any]) -> list[BaseException]:
    """Run every statement, since later tests may need those after one that fails."""
    errors = []
    for statement in statements:
        try:
            exec(_compiled(statement, "exec"), names)
        except BaseException as error:
            errors.append(error)
    return errors


def _attempt(perform: Callable[[tuple[Any, ...]], Any], step: tuple[Any, ...]) -> tuple[str, Any]:
    try:
        value = perform(step)
        try:
            return "value", encode(value)
        except (RecursionError, ArithmeticError, ValueError):
            return "wrong", "a value that is circular, nested too deeply or not a number"
    except NotPlainError as error:
        return "wrong", f"an object of type {error}, which is not a plain value"
    except BaseException as error:
        frame = error.__traceback__
        while frame and frame.tb_next:
            frame = frame.tb_next
        in_test = frame is not None and frame.tb_frame.f_code.co_filename == _TEST_FILE
        return "wrong" if in_test and type(error) is AssertionError else "error", describe(error)


def _guarded(function: Callable[..., Any]) -> Callable[..., Any]:
    def guarded(*arguments: Any, **keywords: Any) -> Any:
        result = function(*arguments, **keywords)
        refuse_rigged(result, set())
        return result

    guarded.__wrapped__ = function  # type: ignore[attr-defined]
    return guarded


def _execute(code: str, names: dict[str, Any]) -> None:
    names.update(__file__=sys.argv[0], __builtins__=builtins)
    sys.setrecursionlimit(sys.getrecursionlimit() + _OUR_FRAMES)
    exec(compile(code, sys.argv[0], "exec", dont_inherit=True), names)


def describe(error: BaseException | None) -> str:
    return f"{type(error).__name__}: {error}"[:300]


def _flush(stream: Any) -> None:
    with suppress(Exception):  # It may be closed, detached, or no file at all.
        stream.flush()
