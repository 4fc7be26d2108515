"""stale-baseline: the baseline lists a finding that is gone.

The call was mended, edited, or moved to another file or function. Left in place, the entry would hide the same
fault if it came back. Write the baseline again, and review its diff before you commit it:

    pincheck --write-baseline FILE

A run that sees only some findings (`--only`, `--extra`, `--base`, `--pin`, or no verdict) reports no stale entry.
"""

from pincheck.model.finding import Finding
from pincheck.model.span import Span

CODE = "stale-baseline"


def check(entry: Span, code: str, path: str, symbol: str) -> Finding:
    subject = f" of {symbol}" if symbol else ""
    return Finding(
        CODE,
        "warning",
        entry,
        f"the baseline lists `{code}`{subject} in {path}, which is no longer found",
        notes=(("fix", "write the baseline again (pincheck --write-baseline FILE)"),),
    )
