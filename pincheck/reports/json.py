"""For programs. `report.schema.json` describes it."""

import json

from pincheck.model.finding import Finding
from pincheck.model.report import PinStatus, Report
from pincheck.model.span import Span
from pincheck.reports.view import View
from pincheck.reports.wording import VERDICTS

SCHEMA = 1


def render(report: Report, view: View) -> str:
    unchecked = [
        {**place(use.span), "package": use.package, "symbol": use.symbol, "reason": use.reason}
        for use in report.unchecked
    ]
    return document(
        verdict=VERDICTS[report.status],
        findings=[finding(each) for each in report.findings],
        pins=[pin(status) for status in report.pins],
        coverage={"checked": report.checked, "unchecked": len(unchecked)},
        unchecked=unchecked,
        unreached=[finding(each) for each in report.unreached],
        ignored=report.silenced,
        baselined=report.baselined,
        notes=report.notes,
        problems=report.problems,
    )


def document(**fields: object) -> str:
    """What any command prints under `--format json`."""
    return dump({"schema": SCHEMA, **fields})


def dump(content: object) -> str:
    return json.dumps(content, indent=2) + "\n"


def place(span: Span) -> dict[str, object]:
    end = {"end_line": span.end_line, "end_column": span.end_column} if span.end_line and span.end_column else {}
    return {"path": span.path, "line": span.line, "column": span.column, **end}


def pin(status: PinStatus) -> dict[str, object]:
    written = status.pin
    return {
        "package": written.package,
        "kind": written.kind,
        "revision": written.revision,
        "url": written.url,
        "subdirectory": written.subdirectory,
        **(place(written.span) if written.span else {}),
        "extras": written.extras,
        "marker": written.marker,
        "role": written.role,
        "resolved": status.resolved,
        "origin": status.origin,
        "earlier": status.earlier,
        "moved_from": status.moved_from,
        "other_changes": status.other_changes,
        "passed_over": status.passed_over,
    }


def finding(finding: Finding) -> dict[str, object]:
    return {
        "code": finding.code,
        "severity": finding.severity,
        **place(finding.span),
        "package": finding.package,
        "symbol": finding.symbol,
        "message": finding.message,
        "scope": finding.scope,
        "labels": [{**place(label.span), "text": label.text} for label in finding.labels],
        "notes": [{"name": name, "text": text} for name, text in finding.notes],
        "fixable": bool(finding.edits),
    }
