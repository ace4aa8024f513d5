"""Start a study, with a commented study file and some problems."""

from argparse import ArgumentParser, Namespace

from promptcause.cli.arguments import add_study


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser)


def execute(arguments: Namespace) -> None:
    from promptcause.workflows.init import start_study

    path = start_study(arguments.study)
    print(f"Name your model in {path}, then run `promptcause plan` and `promptcause run` on it.")
