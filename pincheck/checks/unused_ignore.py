"""unused-ignore: an ignore comment silences nothing.

The finding that it was written for is gone, or the comment lacks a code or a reason. Left in place, it would hide
the next fault on that line. Delete it, or write it in full on any line of the call, or on the line above:

    engine.put(dst, src, size)  # pincheck: ignore[argument-moved] reads back on purpose

A run that sees only some findings (`--only`, `--extra`, `--base`, `--pin`, or no verdict) reports only comments
that are incomplete.
"""

from collections.abc import Collection, Iterator

from pincheck.checks.catalogue import codes
from pincheck.model.finding import Finding
from pincheck.model.report import Ignore
from pincheck.settings.names import suggestion

CODE = "unused-ignore"
_FORM = "write `# pincheck: ignore[CODE] reason`"


def check(ignore: Ignore, used: Collection[str], *, saw_all: bool) -> Iterator[Finding]:
    for message, fix in _faults(ignore, used, saw_all):
        yield Finding(CODE, "warning", ignore.span, message, notes=(("fix", fix),), excerpt=(ignore.excerpt,))


def _faults(ignore: Ignore, used: Collection[str], saw_all: bool) -> Iterator[tuple[str, str]]:
    if not ignore.codes or not ignore.reason:
        yield f"this comment gives no {'reason' if ignore.codes else 'code'}, so it silences nothing", _FORM
        return
    for code in ignore.codes:
        if code in used:
            continue
        if code not in (known := codes()):
            yield f"`{code}` is not a finding code, so this comment does not silence it", suggestion(code, known)
        elif saw_all:
            yield f"there is no `{code}` finding here to silence", "delete it from the comment"
