"""SARIF 2.1.0, for code scanning."""

import re
from urllib.parse import quote

from pincheck.checks import catalogue
from pincheck.model.finding import Finding
from pincheck.model.report import Report
from pincheck.model.span import Span
from pincheck.model.version import VERSION
from pincheck.reports.codes import sentence
from pincheck.reports.identity import fingerprints
from pincheck.reports.json import dump
from pincheck.reports.view import View
from pincheck.reports.wording import in_full

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def render(report: Report, view: View) -> str:
    codes = sorted({finding.code for finding in report.findings})
    results = [
        {
            **_result(finding, report.folder),
            "ruleIndex": codes.index(finding.code),
            "partialFingerprints": {"call/v1": name},
        }
        for finding, name in fingerprints(report.findings, report.folder)
    ]
    notices = [("error", text) for text in report.problems] + [("note", text) for text in report.notes]
    run = {
        "tool": {"driver": {"name": "pincheck", "version": VERSION, "rules": list(map(_rule, codes))}},
        "invocations": [
            {
                "executionSuccessful": not report.problems,
                "exitCode": report.status,
                "toolExecutionNotifications": [{"level": level, "message": _message(text)} for level, text in notices],
            }
        ],
        "columnKind": "unicodeCodePoints",
        # An empty list would say that the run looked and found nothing, and a code host would close every alert.
        **({"results": results} if results or not report.problems else {}),
        "properties": {"checked": report.checked, "unchecked": len(report.unchecked)},
    }
    return dump({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(code: str) -> dict[str, object]:
    if code not in catalogue.codes():
        return {"id": code}
    explanation = catalogue.explain(code)
    summary = sentence(explanation.summary)
    whole = _message(f"{summary}\n\n{explanation.body}".strip())["text"]
    return {
        "id": code,
        "shortDescription": _message(summary),
        "fullDescription": _message(" ".join(explanation.body.partition("\n\n")[0].split()) or summary),
        "help": {"text": whole, "markdown": whole},
    }


def _result(finding: Finding, folder: str) -> dict[str, object]:
    related = [
        {"id": number, "physicalLocation": _location(label.span, folder), "message": _message(label.text)}
        for number, label in enumerate(finding.labels, 1)
        if label.text
    ]
    return {
        "ruleId": finding.code,
        "level": finding.severity,
        "message": _message(in_full(finding)),
        "locations": [{"physicalLocation": _location(finding.span, folder)}],
        **({"relatedLocations": related} if related else {}),
        "properties": {"package": finding.package, "symbol": finding.symbol},
    }


def _location(span: Span, folder: str) -> dict[str, object]:
    end = {"endLine": span.end_line, "endColumn": span.end_column} if span.end_line and span.end_column else {}
    return {
        "artifactLocation": {"uri": quote(folder + span.path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": span.line, "startColumn": span.column, **end},
    }


def _message(text: str) -> dict[str, str]:
    """In SARIF, braces mark a placeholder and `[text](target)` is a link."""
    return {"text": re.sub(r"\[([^\[\]]*)\]\(", r"\\[\1\\](", text).replace("{", "{{").replace("}", "}}")}
