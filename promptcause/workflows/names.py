"""Refusing a name that the study does not have."""

from collections.abc import Collection

from ingest.study.suggestions import suggest
from warehouse.errors import UserError


def require_known(name: str, valid: Collection[str], kind: str, *, where: str) -> None:
    if name not in valid:
        fix = suggest(name, valid) if valid else f"leave it out: the study has no {kind} at all."
        raise UserError(f"this study has no {kind} `{name}`.", where=where, fix=fix)
