"""Run dbt on the study's warehouse."""

from argparse import REMAINDER, ArgumentParser, Namespace

from promptcause.cli.arguments import add_study


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser)
    parser.add_argument("arguments", metavar="ARGS", nargs=REMAINDER, help="such as: build")


def execute(arguments: Namespace) -> None:
    from promptcause.workflows.dbt import run_dbt_on_study

    run_dbt_on_study(arguments.study, arguments.arguments or ["--help"])
