"""GitHub Actions annotations."""

from pincheck.model.finding import Finding
from pincheck.model.report import Report
from pincheck.reports.view import View, page, printable
from pincheck.reports.wording import causes, counted, in_full, summary

_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}


def render(report: Report, view: View) -> str:
    lines = [f"::error title=pincheck has no verdict::{_data(problem)}" for problem in report.problems]
    # GitHub shows only a step's first ten of each level, so every cause comes once before any comes twice.
    turns = [(turn, finding, len(group)) for group in causes(report.findings) for turn, finding in enumerate(group)]
    for turn, finding, places in sorted(turns, key=lambda row: row[0]):
        lines.append(_annotation(finding, 0 if turn else places - 1, report.folder))
    # The runner also obeys `##[command]`, anywhere in a plain line.
    lines += [f"note: {printable(note).replace('##[', '## [')}" for note in report.notes]
    return page([*lines, summary(report)])


def _annotation(finding: Finding, others: int, folder: str) -> str:
    span = finding.span
    properties: dict[str, object] = {"file": folder + span.path, "line": span.line}
    # GitHub takes columns only within one line.
    if span.end_line > span.line:
        properties["endLine"] = span.end_line
    else:
        properties |= {"col": span.column, "endColumn": max(span.end_column - 1, span.column)}
    properties["title"] = f"pincheck {finding.code}"
    listed = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items())
    # The log shows only the message, and is the one place where those past the tenth appear.
    message = f"{printable(folder + str(span))}: {in_full(finding)}"
    also = f"\nalso: {counted(others, 'other place')}" if others else ""
    return f"::{_LEVELS[finding.severity]} {listed}::{_data(message + also)}"


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
