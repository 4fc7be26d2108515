"""pin-moved: a pin moved since the last tag.

This note stands on the pin's own line, because code hosts show findings only on the lines that a change touches,
and moving a pin touches none of its callers. It counts the findings for that package.
"""

from collections import Counter
from collections.abc import Iterable

from pincheck.model.finding import Finding
from pincheck.model.pin import Pin
from pincheck.model.span import Span

CODE = "pin-moved"


def check(before: Pin, after: Pin, span: Span, findings: Iterable[Finding]) -> Finding:
    counts = Counter(finding.severity for finding in findings if finding.package == after.package)
    parts = [f"{counts[kind]} {kind}{'s' * (counts[kind] != 1)}" for kind in ("error", "warning") if counts[kind]]
    message = f"{after.package} moved from {before.label} to {after.label}: {' and '.join(parts) or 'no finding'}"
    return Finding(CODE, "note", span, message, after.package)
