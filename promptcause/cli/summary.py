"""What a finished run tells its user."""

from pathlib import Path

from promptcause.cli.printing import print_findings

_FINDINGS = "select model, sentence, explanation from results.findings order by model, rank"
_DOUBTS = """
    select distinct name from results.checks
    where not passed and name not in ?
    order by name
"""


def print_summary(study: Path) -> None:
    from analysis.checks import GAPS
    from warehouse.reading import find_warehouse, read

    with read(find_warehouse(study)) as db:
        print_findings(db.sql(_FINDINGS).fetchall())
        if failed := ", ".join(name for (name,) in db.execute(_DOUBTS, [GAPS]).fetchall()):
            print(f"\nThese trust checks did not pass, and results.checks says why: {failed}.")
