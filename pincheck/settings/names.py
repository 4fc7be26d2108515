"""Names as people type them."""

import re
from collections.abc import Iterable


def normalised(package: str) -> str:
    """The name as package indexes compare it. `packaging` has this too, but is slow to import."""
    return re.sub(r"[-_.]+", "-", package.strip()).lower()


def suggestion(name: str, known: Iterable[str]) -> str:
    """A question that names the nearest known name, however far off it is."""
    from difflib import get_close_matches

    nearest = get_close_matches(normalised(name), list(known), n=1, cutoff=0)
    return f"Did you mean `{nearest[0]}`?" if nearest else ""
