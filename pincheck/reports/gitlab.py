"""GitLab Code Quality."""

from pincheck.model.finding import Finding
from pincheck.model.report import Report
from pincheck.model.span import Span
from pincheck.reports.identity import fingerprints
from pincheck.reports.json import dump
from pincheck.reports.view import View

_SEVERITIES = {"error": "critical", "warning": "minor", "note": "info"}
_NO_VERDICT = "no-verdict"


def render(report: Report, view: View) -> str:
    # The format has only rows. Without these, a run that could not look would read as a clean one.
    problems = [Finding(_NO_VERDICT, "error", Span("."), problem) for problem in report.problems]
    return dump(
        [
            {
                "description": finding.message,
                "check_name": finding.code,
                "fingerprint": name,
                "severity": "blocker" if finding.code == _NO_VERDICT else _SEVERITIES[finding.severity],
                "location": {"path": report.folder + finding.span.path, "lines": {"begin": finding.span.line}},
            }
            for finding, name in fingerprints([*problems, *report.findings], report.folder)
        ]
    )
