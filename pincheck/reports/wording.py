"""What every format says alike: causes, moves and the summary."""

from collections import Counter
from collections.abc import Iterable

from pincheck.model.finding import Finding
from pincheck.model.pin import short_revision
from pincheck.model.report import PinStatus, Report

SEVERITIES = ("error", "warning", "note")
VERDICTS = ("passed", "failed", "no verdict")


def causes(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Findings that differ only in their place, gravest first."""
    groups: dict[tuple[str, ...], list[Finding]] = {}
    for finding in findings:
        pinned = dict(finding.notes).get("pinned", "")
        cause = finding.severity, finding.code, finding.package, finding.symbol, finding.message, pinned
        groups.setdefault(cause, []).append(finding)
    return sorted(groups.values(), key=lambda group: SEVERITIES.index(group[0].severity))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def in_full(finding: Finding) -> str:
    """The message, then its notes, a line each."""
    return "\n".join([finding.message, *(f"{name}: {text}" for name, text in finding.notes)])


def revision(status: PinStatus) -> str:
    """The pin's revision, and what it resolved to where that says more."""
    label, resolved = status.pin.label, short_revision(status.resolved)
    return label if not resolved or status.resolved.startswith(label) else f"{label} ({resolved})"


def summary(report: Report) -> str:
    counts = Counter(finding.severity for finding in report.findings)
    found = [counted(counts[severity], severity) for severity in ("error", "warning") if counts[severity]]
    found += [f"{n:,} {state}" for n, state in ((report.silenced, "ignored"), (report.baselined, "in baseline")) if n]
    packages = {status.pin.package for status in report.pins if status.origin}
    looked = f"{counted(report.checked, 'use')} of {counted(len(packages), 'package')} checked"
    if report.unchecked:
        looked += f", {len(report.unchecked):,} unchecked"
    return f"{VERDICTS[report.status]}: {'; '.join([', '.join(found), looked] if found else [looked])}"
