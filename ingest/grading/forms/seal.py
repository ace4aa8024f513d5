"""The word by which a test that decides beside the program says that it passed.

No program can know it beforehand, so one that writes reports of its own passes nothing.
"""

import secrets

from ingest.grading.reports import Report
from ingest.grading.verdicts import Verdict

SEAL = secrets.token_hex(16)  # One for all programs, so that their tests are compiled once.


def if_sealed(report: Report) -> Verdict:
    if report.value == SEAL:
        return Verdict("pass", seconds=report.seconds)
    return Verdict.wrong_value(report.value)
