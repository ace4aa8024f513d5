"""What a finished run tells its user."""

from collections.abc import Iterable
from pathlib import Path

from promptcause.cli.printing import print_findings, print_wrapped, printable

_FINDINGS = "select model, sentence, explanation from results.findings order by model, rank"
# The table holds each model's most important metric first.
_ADVICE = """
    select distinct on (model) model, sentence, metric,
        arm != 'original' and coalesce(instruction, template) is not null  -- an import has no text
    from results.recommendations where recommended order by model, rowid
"""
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
        advice = db.sql(_ADVICE).fetchall()
        if advice:
            print_advice("Which wording to use", (f"{model}: {text}" for model, text, *_ in advice))
        if metrics := [metric for *_, metric, has_text in advice if has_text]:
            command = f"promptcause optimize DIR --metric {metrics[0]}"
            print(f"  `{printable(command)}` prints the wording to paste.")
        if failed := ", ".join(name for (name,) in db.execute(_DOUBTS, [GAPS]).fetchall()):
            print(f"\nThese trust checks did not pass, and results.checks says why: {failed}.")


def print_advice(title: str, sentences: Iterable[str]) -> None:
    print(f"\n{printable(title)}")
    for sentence in sentences:
        print_wrapped(sentence, "  - ")
