"""What a language gives the grader: the commands that build and run a program in the sandbox."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from tree_sitter import Node

from ingest.grading.sandbox.protocol import Command
from ingest.problems.problem import AssertTest
from warehouse.errors import UserError

RUN_VARIABLE = "PROMPTCAUSE_RUN"
"""Gives a harness a secret and the number of the first test to run, with a space between.

The harness removes it before the program starts. After each test it writes a line to descriptor 3:
the secret, the outcome (`pass`, `wrong` or `error`), the seconds taken, and a detail.
"""


# These would add the user's own folders to the toolchain's, which programs can read.
_NOT_PASSED_ON = {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "NODE_OPTIONS"}


class Recipe(NamedTuple):
    files: dict[str, bytes]
    run: Command
    builds: Sequence[Command] = ()
    """These come first. Each one's product is the only file that the next command gets."""


class Function(NamedTuple):
    """A program that defines a function, and what stands around it."""

    code: str
    entry_point: str
    declarations: Sequence[Node]
    """The program's top-level nodes that declare or define the function."""
    given: str
    """The statement's own code that goes before the program."""
    replaced: str
    """The statement's helpers that the program changes, which the tests still use as they were."""
    statement: str
    """All of the statement's code but its types."""
    types: Sequence[str]
    """The names of those, which the tests take from the program."""
    helpers: str
    """What the tests' file defines outside the function that holds them."""
    tests: Sequence[AssertTest]


class Canary(NamedTuple):
    """Code that proves a toolchain before anything is spent."""

    script: str
    """Prints twice the number that it reads."""
    function: str
    """Defines `twice`, which returns twice its argument."""
    asserts: str
    """What a test calls on a condition."""


class Toolchain(Protocol):
    description: str
    """Its version and its libraries: whatever could change a verdict."""
    canary: Canary

    def script(self, code: str, memory_mb: int) -> Recipe:
        """Run the code as it is, on standard input."""

    def tests(self, function: Function, memory_mb: int) -> Recipe:
        """Run the tests under a harness that follows RUN_VARIABLE."""


def ask(tool: str, *arguments: str, fix: str) -> subprocess.CompletedProcess[str]:
    """Run one of the machine's tools, outside the sandbox and so on nothing that a model wrote."""
    environment = {name: os.environ[name] for name in os.environ.keys() - _NOT_PASSED_ON}
    what = "is not on the PATH"
    if found := shutil.which(tool):
        answer = subprocess.run(
            [found, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            env={**environment, "LC_ALL": "C"},
        )
        if answer.returncode == 0:
            return answer
        what = f"does not work ({answer.stderr.strip()[-300:]})"
    raise UserError(
        f"`{tool}`, which grades this study's programs, {what}.", where="this machine", fix=fix
    )


def contents_of(folders: Iterable[str]) -> list[str]:
    """Name the libraries in these folders, so that installing one grades the programs again."""
    return sorted(path.name for folder in folders for path in Path(folder).glob("*"))
