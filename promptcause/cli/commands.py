"""One function for each command. Each imports what it needs, so that the others start quickly."""

import sys
from argparse import Namespace

from promptcause.cli.printing import print_findings, print_rows, printable
from promptcause.workflows.stages import STAGES

_FINDINGS = "select model, sentence, explanation from results.findings order by model, rank"
# The checks left out say only that something could not be estimated, and cast no doubt on the rest.
_DOUBTS = """
    select distinct name from results.checks
    where not passed and name not in ('effects', 'intervals', 'graph', 'graph_features')
    order by name
"""


def init(arguments: Namespace) -> None:
    """start a study, with a commented study file and some problems"""
    from promptcause.workflows.init import start_study

    path = start_study(arguments.study)
    print(f"Name your model in {path}, then run `promptcause plan` and `promptcause run` on it.")


def plan(arguments: Namespace) -> None:
    """show what a run would cost and what it could detect, without spending anything"""
    from promptcause.workflows.plan import Estimate, plan_study

    estimates, notes = plan_study(arguments.study)
    print_rows(Estimate._fields, estimates, arguments.format)
    print(*map(printable, notes), sep="\n", file=sys.stderr)


def run(arguments: Namespace) -> None:
    """bring the study up to date, and print its findings"""
    from promptcause.workflows.run import run_study
    from warehouse.reading import find_warehouse, read

    shortfall = run_study(arguments.study, until=arguments.until, pilot=arguments.pilot)
    if arguments.until == STAGES[-1]:
        with read(find_warehouse(arguments.study)) as db:
            print_findings(db.sql(_FINDINGS).fetchall())
            if failed := ", ".join(name for (name,) in db.sql(_DOUBTS).fetchall()):
                print(f"\nThese trust checks did not pass, and results.checks says why: {failed}.")
    if shortfall:
        raise shortfall


def sql(arguments: Namespace) -> None:
    """run a read-only query"""
    from warehouse.query import user_query
    from warehouse.reading import find_warehouse

    with user_query(find_warehouse(arguments.study), arguments.query) as result:
        columns = [column[0] for column in result.description]
        rows = (row for batch in iter(lambda: result.fetchmany(2048), []) for row in batch)
        print_rows(columns, rows, arguments.format)


def dbt(arguments: Namespace) -> None:
    """run dbt on the study's warehouse"""
    from promptcause.workflows.dbt import run_dbt_on_study

    run_dbt_on_study(arguments.study, arguments.arguments or ["--help"])


def dashboard(arguments: Namespace) -> None:
    """serve the dashboard"""
    from dashboard.server import serve
    from warehouse.reading import find_warehouse

    serve(find_warehouse(arguments.study), arguments.host, arguments.port)


def export(arguments: Namespace) -> None:
    """write every sample to a table, and print the [[imports]] section that reads it"""
    from promptcause.workflows.export import export_study
    from warehouse.reading import find_warehouse

    print(printable(export_study(find_warehouse(arguments.study), arguments.output)))
