"""What this machine or the study lacks for a run, found without spending or writing anything.

None of it is an error, since a study can be planned here and run elsewhere.
"""

import math
import subprocess
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from analysis.phrases import counted, listed
from ingest.experiment.forecast import CHARACTERS_PER_TOKEN
from ingest.grading.commands import toolchain_of
from ingest.grading.worker import interpreter_command
from ingest.problems.problem import Problem
from ingest.prose import split_prose
from ingest.providers.downloads import needs_download
from ingest.providers.registry import check_provider
from ingest.study.model_settings import Model
from ingest.study.settings import Grading
from warehouse.errors import UserError

_CANNOT_GRADE = "This machine cannot grade yet"
_ROOM_TO_GROW = 2  # for an intention such as length=long
# The current folder is first on the path, but a sandboxed program cannot read it.
_LIST_MISSING = """
import sys
del sys.path[0]
from importlib.util import find_spec
print(*(name for name in sys.argv[1:] if name not in sys.modules and not find_spec(name)))
"""


def lacks_for_grading(problems: Iterable[Problem], settings: Grading) -> Iterator[str]:
    languages, tasks_of = set[str](), Counter[str]()
    for problem in (each for each in problems if each.tests):
        languages.add(problem.language)
        packages = problem.suite.packages if problem.suite else ()
        tasks_of.update({name.partition(".")[0] for name in packages})
    for language in sorted(languages - {"python"}):
        try:
            toolchain_of(language)
        except UserError as error:
            yield f"{_CANNOT_GRADE}: {error.what} Next: {error.fix}"
    if tasks_of and (missing := _not_installed(sorted(tasks_of), settings)):
        listing = listed([f"`{name}` ({counted(tasks_of[name], 'task')})" for name in missing], 20)
        yield (
            f"{_CANNOT_GRADE}: the tests import {listing}, which "
            f"{interpreter_command(settings)[0]} lacks. Next: under [grading], set `python` to an "
            "interpreter that has the tests' packages, or install them for this one."
        )


def lacks_for_calling(models: Iterable[Model]) -> list[str]:
    """`models` are those that have requests to answer."""
    lacks = []
    for model in models:
        try:
            check_provider(model)
        except UserError as error:
            lacks.append(f"{model.model} cannot be called yet: {error.what} Next: {error.fix}")
        else:
            if needs_download(model):
                lacks.append(f"The run will download {model.model}, which can take gigabytes.")
    return list(dict.fromkeys(lacks))


def lacks_room(problems: Sequence[Problem], rephraser: Model | None) -> Iterator[str]:
    """A rephrasing that is cut off is paid for and lost, and a higher limit pays for all again."""
    if rephraser is None:
        return
    room = rephraser.max_tokens * CHARACTERS_PER_TOKEN
    lengths = (_prose_length(each) for each in problems if len(each.description) > room)
    if too_long := [length for length in lengths if length > room]:
        enough = 100 * math.ceil(_ROOM_TO_GROW * max(too_long) / CHARACTERS_PER_TOKEN / 100)
        yield (
            f"The prose of {counted(len(too_long), 'problem')} seems longer than the rephraser's "
            f"{rephraser.max_tokens:,} tokens, and a rephrasing that is cut off is lost. "
            f"Next: under [rephraser], raise `max_tokens` to about {enough}."
        )


def _prose_length(problem: Problem) -> int:
    parts = split_prose(problem.description, in_docstrings=False)
    return sum(len(part.text) for part in parts if part.is_prose)


def _not_installed(names: Sequence[str], settings: Grading) -> list[str]:
    command = [*interpreter_command(settings), _LIST_MISSING, *names]
    return subprocess.run(command, capture_output=True, text=True, env={}).stdout.split()
