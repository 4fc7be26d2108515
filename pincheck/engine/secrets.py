"""Credentials taken out of a report. A finding on a pin quotes its line, which may hold a token."""

from msgspec.structs import replace

from pincheck.model.address import redact
from pincheck.model.finding import Finding
from pincheck.model.report import Report


def without_secrets(report: Report) -> Report:
    return replace(
        report,
        findings=tuple(map(_finding, report.findings)),
        unreached=tuple(map(_finding, report.unreached)),
        notes=tuple(map(redact, report.notes)),
        problems=tuple(map(redact, report.problems)),
        ignores=tuple(replace(ignore, excerpt=_masked(ignore.excerpt)) for ignore in report.ignores),
    )


def _finding(finding: Finding) -> Finding:
    return replace(
        finding,
        message=redact(finding.message),
        notes=tuple((name, redact(text)) for name, text in finding.notes),
        excerpt=tuple(map(_masked, finding.excerpt)),
    )


def _masked(line: str) -> str:
    """Of the same length, so that columns still point at the right text."""
    clean = redact(line)
    if clean == line:
        return line
    head = _shared(line, clean)
    tail = _shared(line[head:][::-1], clean[head:][::-1])
    return line[:head] + "*" * (len(line) - head - tail) + line[len(line) - tail :]


def _shared(one: str, other: str) -> int:
    length = min(len(one), len(other))
    return next((index for index in range(length) if one[index] != other[index]), length)
