"""Names for findings that survive moved lines and reformatting."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256

from pincheck.model.finding import Finding

_TOKEN = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#.*|\w+|[^\s,\\]""")


def digest(finding: Finding) -> str:
    """Equal for the same code in the same function. It is a hash because the code may hold a secret."""
    span, lines = finding.span, list(finding.excerpt)
    if lines and span.end_column:
        lines[-1] = lines[-1][: span.end_column - 1]
        lines[0] = lines[0][span.column - 1 :]
    tokens = [token.replace("'", '"') for token in _TOKEN.findall("\n".join(lines)) if not token.startswith("#")]
    parts = [finding.code, span.path, finding.scope, finding.package, finding.symbol, *tokens]
    return _hash(*parts)[:16]


def fingerprints(findings: Iterable[Finding], folder: str) -> Iterator[tuple[Finding, str]]:
    """Each finding with a name of its own, because code hosts merge those that share one."""
    seen: Counter[str] = Counter()
    for finding in findings:
        name = digest(finding)
        seen[name] += 1
        yield finding, _hash(folder, name, str(seen[name]))[:32]


def _hash(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()
