"""Predict what some levels, a shifted feature or a prompt of your own would change."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from promptcause.cli.arguments import add_format, add_study
from promptcause.cli.downloads import add_download, asking_to_download
from warehouse.errors import UserError

Value = TypeVar("Value")


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser, reads_only=True)
    parser.add_argument(
        "--set",
        metavar="FACTOR=LEVEL",
        type=_level,
        action="append",
        default=[],
        help="a level in place of its factor's reference; can be repeated",
    )
    parser.add_argument(
        "--shift",
        metavar="FEATURE=DELTA",
        type=_shift,
        action="append",
        default=[],
        help="a change in a feature, in its own units; can be repeated",
    )
    parser.add_argument("--prompt", metavar="FILE", type=Path, help="a new wording of a problem")
    parser.add_argument("--problem", metavar="ID", help="the problem to reword or run")
    parser.add_argument(
        "--run", action="store_true", help="also send the wording to the models, and grade it"
    )
    add_download(parser, "--yes")
    add_format(parser)


def execute(arguments: Namespace) -> None:
    from ingest.study.text_files import read_prompt
    from promptcause.cli.predictions import print_answer
    from promptcause.workflows.whatif import Question, against_the_original, ask, baselines_for
    from warehouse.reading import find_warehouse

    question = Question(
        _once_each(arguments.set, "--set"),
        _once_each(arguments.shift, "--shift"),
        read_prompt(arguments.prompt) if arguments.prompt else None,
        arguments.problem,
    )
    if question.problem_id is not None and question.prompt is None and not arguments.run:
        raise UserError(
            "levels and shifts are predicted for all problems together.",
            where="--problem",
            fix="leave it out, or add --prompt FILE or --run.",
        )
    if not (question.levels or question.shifts) and question.prompt is None:
        raise UserError(
            "nothing was changed, so there is nothing to predict.",
            where="promptcause whatif",
            fix="add --set FACTOR=LEVEL, --shift FEATURE=DELTA, or --prompt FILE --problem ID.",
        )
    warehouse = find_warehouse(arguments.study)
    if not arguments.run:
        print_answer(ask(warehouse, question), baselines_for(warehouse, question), arguments.format)
        return

    from promptcause.workflows.whatif_trial import ask_and_run

    answer, trial = asking_to_download(
        arguments, lambda agreed: ask_and_run(arguments.study, question, may_download=agreed)
    )
    baselines = baselines_for(warehouse, against_the_original(warehouse, question))
    print_answer(answer, baselines, arguments.format, trial.changes)


def _level(text: str) -> tuple[str, str]:
    factor, sign, level = text.partition("=")
    if not (factor and sign):
        raise ArgumentTypeError("give FACTOR=LEVEL, such as length=short")
    return factor, level


def _shift(text: str) -> tuple[str, float]:
    feature, _, amount = text.rpartition("=")
    try:
        return feature, float(amount)
    except ValueError:
        raise ArgumentTypeError("give FEATURE=NUMBER, such as t_word=-20") from None


def _once_each(pairs: Iterable[tuple[str, Value]], option: str) -> dict[str, Value]:
    chosen: dict[str, Value] = {}
    for name, value in pairs:
        if name in chosen:
            raise UserError(f"`{name}` is given twice.", where=option, fix="give it one value.")
        chosen[name] = value
    return chosen
