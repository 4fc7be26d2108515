"""name-deprecated: a name or a way of calling it is now deprecated.

It still works at this pin. The message is the package's own. The warning lasts until the next tag.
"""

from pincheck.checks._uses import found
from pincheck.model.finding import Finding
from pincheck.uses.use import Invocation, Reference, Use

CODE = "name-deprecated"


def _deprecation(use: Use) -> str:
    if isinstance(use, Invocation):
        return next(iter(use.trace.deprecations), "")
    return use.member.deprecation if isinstance(use, Reference) else ""


def check(then: Use, now: Use) -> Finding | None:
    text = _deprecation(now)
    if not text or _deprecation(then):
        return None
    says = [("says", " ".join(text.split())[:300])] if " " in text.strip() else []
    return found(
        now,
        CODE,
        "warning",
        f"{'this use of ' * isinstance(now, Invocation)}{now.symbol} is now deprecated",
        notes=says,
    )
