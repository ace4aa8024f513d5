"""Run a read-only query."""

from argparse import ArgumentParser, Namespace

from promptcause.cli.arguments import add_format, add_study
from promptcause.cli.printing import print_rows


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser, reads_only=True)
    parser.add_argument("query", metavar="QUERY", help="DuckDB SQL")
    add_format(parser)


def execute(arguments: Namespace) -> None:
    from warehouse.query import user_query
    from warehouse.reading import find_warehouse

    with user_query(find_warehouse(arguments.study), arguments.query) as result:
        columns = [column[0] for column in result.description]
        rows = (row for batch in iter(lambda: result.fetchmany(2048), []) for row in batch)
        print_rows(columns, rows, arguments.format)
