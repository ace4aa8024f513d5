"""The parser, with a subcommand for each module in `commands`."""

import argparse
import importlib.metadata
import pkgutil

from promptcause.cli import commands


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="promptcause",
        description="Find out which wording of a programming task makes an LLM write better code.",
        epilog="Exit status: 0 done, 1 a test failed, 2 you can fix it, 3 stopped and resumable.",
    )
    version = f"%(prog)s {importlib.metadata.version('promptcause')}"
    parser.add_argument("--version", action="version", version=version)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for _, name, _ in pkgutil.iter_modules(commands.__path__):
        command = importlib.import_module(f"{commands.__name__}.{name}")
        subparser = subparsers.add_parser(name, help=command.__doc__, description=command.__doc__)
        subparser.set_defaults(command=command.execute)
        command.add_arguments(subparser)
    return parser
