"""Scanning programs with semgrep, offline and apart from the user's own set-up of it."""

import errno
import json
import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ingest.grading.sandbox.usage import lacks_room
from ingest.study.yaml_files import check_yaml_file
from warehouse.errors import UserError, explaining_a_full_disk

_OPTIONS = (
    "--experimental",  # The same engine behind its native front end, which starts far sooner.
    "--json",
    "--quiet",
    "--metrics=off",
    "--disable-version-check",
    "--disable-nosem",  # A program may not excuse itself with a comment.
    "--no-git-ignore",
    "--project-root=.",
    "--max-target-bytes=0",
    "--jobs=1",  # Each of our workers runs a scan of its own.
    "--timeout=30",
    "--timeout-threshold=1",
    "--max-memory=2000",
)
_ROOM_FOR_SEMGREP = 16 << 20
_JOIN_MODE = re.compile(rb"""\bmode["']?:\s*["']?join\b""")

Findings = list[str] | None
"""The id of the rule behind each finding, or None if the program was not scanned in full."""


class ScanError(Exception):
    """semgrep gave no results."""


def check_rule_files(rule_files: Sequence[Path]) -> None:
    """Refuse a user's rules now, rather than after the replies are paid for."""
    for path in rule_files:
        try:
            check_yaml_file(path)
            # semgrep would pass over these two faults in silence.
            if b"message" not in path.read_bytes():
                raise ScanError("the file has no rule with a `message`")
            if _JOIN_MODE.search(path.read_bytes()):
                raise ScanError("rules in join mode are not supported")
            with explaining_a_full_disk("the temporary folder (TMPDIR)"):
                _run_semgrep(["pass\n"], ".py", [path])
        except (ScanError, OSError) as error:
            raise UserError(
                f"semgrep cannot use these rules: {str(error).strip()}",
                where=f"{path}, named by study.toml, key metrics.semgrep_rules",
                fix="give a YAML file with a list of `rules`, each with an `id`, a `message`, "
                "`languages`, a `severity` and a pattern.",
            ) from error


def scan(codes: Sequence[str], suffix: str, rule_files: Sequence[Path]) -> list[Findings]:
    """Return each program's findings. If one brings semgrep down, the rest are scanned apart."""
    try:
        return _run_semgrep(codes, suffix, rule_files)
    except ScanError:
        _run_semgrep(["\n"], suffix, rule_files)  # Raises if no program is to blame.
    if len(codes) == 1:
        return [None]
    middle = len(codes) // 2
    return scan(codes[:middle], suffix, rule_files) + scan(codes[middle:], suffix, rule_files)


def _run_semgrep(codes: Sequence[str], suffix: str, rule_files: Sequence[Path]) -> list[Findings]:
    names = [f"{place}{suffix}" for place in range(len(codes))]
    # semgrep would look up a relative name such as p/python in its registry.
    configs = [f"--config={path.absolute()}" for path in rule_files]
    with tempfile.TemporaryDirectory() as folder:
        for name, code in zip(names, codes, strict=True):
            Path(folder, name).write_bytes(code.encode())
        process = subprocess.run(
            [_executable(), "scan", *_OPTIONS, *configs, *names],
            cwd=folder,
            env={"PATH": os.environ.get("PATH", os.defpath), "HOME": folder, "TMPDIR": folder},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        # semgrep's own files count too, and their failure would be put down to a program.
        if lacks_room(Path(folder), _ROOM_FOR_SEMGREP, needed_files=100):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), tempfile.gettempdir())
    try:
        report = json.loads(process.stdout)
    except ValueError:
        complaint = process.stderr.decode(errors="replace").strip()[-500:]
        raise ScanError(complaint or f"it ended with status {process.returncode}") from None

    findings: dict[str, list[str]] = {name: [] for name in report["paths"]["scanned"]}
    for result in report["results"]:
        findings[result["path"]].append(result["check_id"])
    for error in report["errors"]:
        if error.get("path") not in names:
            raise ScanError(error.get("message") or error.get("long_msg") or error["type"])
        findings.pop(error["path"], None)
    return [sorted(findings[name]) if name in findings else None for name in names]


def _executable() -> str:
    # Our environment need not be activated, so its own scripts may not be on the PATH.
    found = shutil.which("semgrep", path=sysconfig.get_path("scripts")) or shutil.which("semgrep")
    if found is None:
        raise ScanError("semgrep is not installed")
    return found
