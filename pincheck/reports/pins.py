"""The list of pins, as text and JSON."""

from pincheck.model.report import Report
from pincheck.reports import json
from pincheck.reports.view import View, columns, page
from pincheck.reports.wording import revision


def as_json(report: Report) -> str:
    return json.document(pins=list(map(json.pin, report.pins)), notes=report.notes, problems=report.problems)


def as_text(report: Report, view: View) -> str:
    pins = report.pins
    rows = [(s.pin.package, revision(s), str(s.pin.span or "--pin"), ", ".join(s.pin.extras)) for s in pins]
    rows = [("package", "revision", "written at", "extras"), *rows]
    fits = not view.width or max(map(len, columns(rows))) <= view.width
    heading, *table = columns([row[: None if fits else -1] for row in rows])
    lines = [view.paint(heading, "bold")] if pins else []
    for row, status in zip(table, pins, strict=True):
        lines.append(row)
        details = {
            "extras:": "" if fits else ", ".join(status.pin.extras),
            "from": status.pin.url if view.verbose else "",
            "where": status.pin.marker,
            "passed over:": status.passed_over,
        }
        lines += [line for name, text in details.items() if text for line in view.hang(f"  {name} ", text, indent=4)]
    return page([*lines, *(line for note in report.notes for line in view.hang("note: ", note, "note"))])
