"""CPU time and memory on degenerate input, at a tenth of a limit and just under it.

python -m benchmarks.limits [--share 0.1] [--only WORD]
"""

import argparse
import os
import resource
from collections.abc import Callable, Iterator
from functools import partial

from ingest.experiment.rephrasing import ProtectedText
from ingest.extraction.answer import extract_code
from ingest.limits import PROMPT, REPLY
from ingest.problems.problem import Problem
from ingest.prose import split_prose

Shape = Callable[[int], str]

_MOST_SECONDS = 60
_ANSWER = "def add(x):\n    return x + f0()\n"
_PROBLEMS = {
    "function": Problem("p", "Add.", entry_point="add", stub="def add(x):\n"),
    "script": Problem("p", "Add."),
    "javascript": Problem("p", "Add.", entry_point="add", language="javascript"),
}


def repeated(unit: str, opening: str = "", closing: str = "") -> Shape:
    """`$` in the unit is its number, and `%` the next."""

    def of_size(size: int) -> str:
        parts, room = [opening], size - len(opening) - len(closing)
        if "$" not in unit:
            return opening + unit * (room // len(unit)) + closing
        while room > 2 * len(unit) + 20:
            parts.append(unit.replace("$", str(len(parts) - 1)).replace("%", str(len(parts))))
            room -= len(parts[-1])
        return "".join(parts) + closing

    return of_size


SHAPES = {
    "reasoning in prose": repeated("So x = $ here (I think), and then we add.\n\n", "", _ANSWER),
    "many fences": repeated("```python\nprint(add($))\n```\n", "", _ANSWER),
    "bare fences": repeated("```\n"),
    "markdown fences": repeated("````md\n~~~md\n```md\n"),
    "think tags": repeated("a <think>b</think>"),
    "one huge line": repeated("return word "),
    "open brackets": repeated("(["),
    "open lines": repeated("f(\nx,\n"),
    "spaces": repeated(" ", "a", "b"),
    "blank lines": repeated("\n", "```\na", "b\n```"),
    "surrogates and NUL": repeated("x = '\ud800\0'\n"),
    "repeated asserts": repeated("assert add($) == %\n", "```python\n" + _ANSWER),
    "assignments": repeated("a% = a$\n", "", _ANSWER),
    "a chain of calls": repeated("def f$(): return f%()\nf$()\n", _ANSWER),
    "a chain in braces": repeated("function f$() { f%() }\n", "", "function add() { f0() }"),
    "methods": repeated("    def f$(self): pass\n", _ANSWER + "class f0:\n"),
    "code among prose": repeated("a% = a$\nand so on\n"),
    "one wide list": repeated("1,", "function add() { return [", "] }"),
    "a long sum": repeated("1+", "x = ", "1"),
    "digits": repeated("7", "x = "),
    "comment marks": repeated("/* a */ // b ", "", "\nint f() {\n"),
    "quotes": repeated('""" a ', "def f():\n    "),
    "dashes": repeated("-", "Example:\n", "a"),
}


def cases() -> Iterator[tuple[str, int, Callable[[str], object]]]:
    for name, problem in _PROBLEMS.items():
        yield f"extract {name}", REPLY.most, partial(extract_code, problem=problem)
    yield "split prose", PROMPT.most, partial(split_prose, in_docstrings=True, in_examples=True)
    yield "rephrasing", PROMPT.most, ProtectedText(_PROBLEMS["javascript"]).statement_from


def measure(work: Callable[[str], object], text: str) -> tuple[float, float]:
    """Return CPU seconds, infinite on a crash or at the time limit, and peak megabytes."""
    if not (child := os.fork()):
        resource.setrlimit(resource.RLIMIT_CPU, (_MOST_SECONDS, _MOST_SECONDS))
        status = 1
        try:
            work(text)
            status = 0
        finally:
            os._exit(status)
    _, status, usage = os.wait4(child, 0)
    return float("inf") if status else usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1.0, help="of each limit")
    parser.add_argument("--only", default="", help="a word of a task's or a shape's name")
    arguments = parser.parse_args()
    print(f"{'task':20}{'input':22}{'characters':>11}{'s, a tenth':>12}{'s':>8}{'MB':>7}")
    for task, limit, work in cases():
        size = int(limit * arguments.share)
        for name, shape in SHAPES.items():
            if arguments.only in f"{task} {name}":
                (tenth, _), (whole, memory) = (measure(work, shape(n)) for n in (size // 10, size))
                row = f"{task:20}{name:22}{size:>11,}{tenth:>12.2f}{whole:>8.2f}{memory:>7.0f}"
                print(row, flush=True)


if __name__ == "__main__":
    main()
