"""Source lines, with marks under the parts that matter."""

from itertools import accumulate

from pincheck.model.finding import Finding, Label
from pincheck.reports.view import View, printable

_MOST_LINES = 6
_LONGEST_LINE = 200
"""Where there is no terminal to ask. Generated code can put a megabyte on one line."""

_Mark = tuple[int, int, str]
"""The first cell, the cell after the last, and the label."""


def draw(finding: Finding, gutter: int, view: View) -> list[str]:
    span = finding.span
    source = dict(enumerate(finding.excerpt, span.line))
    labels = [label for label in finding.labels if label.span.path == span.path and label.span.line in source]
    labels = labels or [Label(span, "")]
    shown = list(source) if len(source) <= _MOST_LINES else sorted({span.line, *(label.span.line for label in labels)})
    bar = view.paint(" " * gutter + " |", "frame")
    room = max((view.width or _LONGEST_LINE) - gutter - 3, 20)
    rows = [bar] if shown else []
    for index, number in enumerate(shown):
        if index and number > shown[index - 1] + 1:
            rows.append(view.paint("...", "frame"))
        text, marks = _fit(source[number], [label for label in labels if label.span.line == number], room)
        rows.append(f"{view.paint(f'{number:>{gutter}} |', 'frame')} {text}".rstrip())
        rows += [f"{bar} {view.paint(row, finding.severity)}" for row in _under(marks, room)]
    return rows


def _fit(line: str, labels: list[Label], room: int) -> tuple[str, list[_Mark]]:
    """The line as the terminal shows it, cut to a window around the marks, and the marks in that window."""
    letters = ["    " if letter == "\t" else printable(letter) for letter in line.rstrip()]
    cells = [0, *accumulate(map(_width, letters))]
    marks = []
    for label in labels:
        span = label.span
        last = span.end_column - 1 if span.end_line == span.line and span.end_column else len(letters)
        start, end = (cells[min(max(index, 0), len(letters))] for index in (span.column - 1, last))
        marks.append((start, max(end, start + 1), printable(label.text)))
    marks.sort()
    if cells[-1] <= room:
        return "".join(letters), marks
    first, final = (marks[0][0], max(end for _, end, _ in marks)) if marks else (0, 0)
    indent = cells[len(line) - len(line.lstrip())]
    left = max(min(final + 3 - room, cells[-1] - room, first - 3), min(indent, first), 0)
    if left > indent:
        left = min(left, max(first - 3, indent))
    lead, trail = "..." * (left > indent), "..." * (cells[-1] > left + room)
    low, high = left + len(lead), left + room - len(trail)
    inside = [index for index in range(len(letters)) if low <= cells[index] and cells[index + 1] <= high]
    left = cells[inside[0]] - len(lead) if inside else left
    text = lead + "".join(letters[index] for index in inside) + trail
    return text, [(min(start - left, room - 1), min(end - left, room), label) for start, end, label in marks]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(letter) else 1 + (east_asian_width(letter) in "WF") for letter in text)


def _under(marks: list[_Mark], room: int) -> list[str]:
    """Carets with the last label beside them, then the other labels from right to left."""
    if not marks:
        return []
    carets = ""
    for start, end, _ in marks:
        carets = carets.ljust(start).ljust(end, "^")
    waiting = [(start, label) for start, _, label in marks if label]
    if marks[-1][2] and len(carets) + 1 + len(marks[-1][2]) <= room:
        carets += " " + waiting.pop()[1]
    rows = [carets]
    while waiting:
        start, label = waiting.pop()
        stems = ""
        for column, _ in waiting:
            stems = stems.ljust(column).ljust(column + 1, "|")
        rows.append((stems + " " * bool(stems)).ljust(min(start, room - len(label))) + label)
    return rows
