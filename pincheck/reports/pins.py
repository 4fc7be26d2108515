"""The list of pins, as text and JSON."""

from collections.abc import Sequence

from pincheck.model.report import PinStatus
from pincheck.reports import json
from pincheck.reports.view import View, columns, page
from pincheck.reports.wording import revision


def as_json(pins: Sequence[PinStatus]) -> str:
    return json.document(pins=[json.pin(status) for status in pins])


def as_text(pins: Sequence[PinStatus], view: View) -> str:
    rows = [(s.pin.package, revision(s), str(s.pin.span or "--pin"), ", ".join(s.pin.extras)) for s in pins]
    heading, *table = columns([("package", "revision", "written at", "extras"), *rows])
    lines = [view.paint(heading, "bold")]
    for row, status in zip(table, pins, strict=True):
        lines.append(row)
        details = {
            "from": status.pin.url if view.verbose else "",
            "where": status.pin.marker,
            "passed over:": status.passed_over,
        }
        lines += [line for name, text in details.items() if text for line in view.hang(f"  {name} ", text, indent=4)]
    return page(lines)
