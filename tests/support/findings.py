"""Findings and reports as the engine gives them."""

from msgspec.structs import replace

from pincheck.model.finding import Finding, Label
from pincheck.model.pin import Pin
from pincheck.model.report import PinStatus, Report, Unchecked
from pincheck.model.span import Span

OLD, NEW = "032dfe9" + "0" * 33, "5c3bc93" + "0" * 33
CALL = "    dep.put(channel, mine, theirs, size)"


def finding(path="app/link.py", line=12, source=CALL, **changes):
    """A finding that covers all of `source`."""
    lines = source.split("\n")
    column = len(source) - len(source.lstrip()) + 1
    span = Span(path, line, column, line + len(lines) - 1, len(lines[-1]) + 1)
    found = Finding("argument-moved", "error", span, "put() now takes dst before src", "dep", "dep.put")
    return replace(found, **{"excerpt": tuple(lines), "scope": "send", **changes})


def label(found, text, says="", row=0):
    """A label under the first `text` in a row of the finding's excerpt."""
    line, column = found.span.line + row, found.excerpt[row].index(text) + 1
    return Label(Span(found.span.path, line, column, line, column + len(text)), says)


def moved_pin(*findings, **changes):
    """The report of a move from OLD to NEW that caused these findings."""
    note = finding("pyproject.toml", 7, f'dep = "{NEW}"', code="pin-moved", severity="note", message="dep moved")
    pin = Pin("dep", "git", NEW, "https://example.org/dep.git", span=note.span, extras=("sdma",))
    status = PinStatus(pin, NEW, "git", (OLD,), moved_from=OLD, other_changes=41)
    unchecked = Unchecked(Span("app/odd.py", 3, 5), "dep", "dep.get", "its decorator is opaque")
    return replace(Report((*findings, note), (status,), 9, (unchecked,)), **changes)
