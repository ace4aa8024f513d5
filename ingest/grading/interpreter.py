"""Asking the programs' interpreter what it is."""

import subprocess

from ingest.grading.worker import interpreter_command
from ingest.study.settings import Grading
from warehouse.errors import UserError

_DESCRIBE_INTERPRETER = """
import glob, os, site, sys
folders = [glob.escape(folder) for folder in site.getsitepackages()]
packages = [path for folder in folders for path in glob.glob(folder + "/*.*-info")]
print(sys.version_info[:2] >= (3, 9), sys.version_info[:3], sorted(map(os.path.basename, packages)))
"""


def describe_interpreter(settings: Grading) -> str:
    """Return its version and the names and versions of its packages."""
    command = [*interpreter_command(settings), _DESCRIBE_INTERPRETER]
    try:
        description = subprocess.run(command, capture_output=True, env={}, timeout=60).stdout
    except (OSError, subprocess.TimeoutExpired):
        description = b""
    if not description.startswith(b"True"):
        raise UserError(
            f"{command[0]} does not run as Python 3.9 or later.",
            where="study.toml, key grading.python",
            fix="name the interpreter itself, such as ../.venv/bin/python.",
        )
    return description.decode(errors="replace")
