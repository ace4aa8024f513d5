"""Small pieces of English that checks and findings share."""

import math
from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], limit: int = 8) -> str:
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def decimals_for(margin: float) -> int:
    """Return the decimals that show two digits of a margin of error, and no false precision."""
    return max(0, 1 - math.floor(math.log10(margin)))
