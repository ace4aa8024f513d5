"""How far a program is from its language's standard layout."""

from difflib import SequenceMatcher

from ingest.languages.base import Language


def count_style_changes(code: str, language: Language) -> int | None:
    """Count the runs of neighbouring lines that the formatter would change, add or remove."""
    formatted = language.reformat(code) if language.reformat else None
    if formatted is None:
        return None
    # With autojunk, a long program's frequent lines, such as blank ones, would never match.
    lines = SequenceMatcher(None, code.split("\n"), formatted.split("\n"), autojunk=False)
    return sum(action != "equal" for action, *_ in lines.get_opcodes())
