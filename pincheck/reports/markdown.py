"""For a pull request or a job summary: each move, what it touches, and how much it does not."""

import re
from collections.abc import Iterator, Sequence

from pincheck.model.finding import Finding
from pincheck.model.pin import short_revision
from pincheck.model.report import PinStatus, Report
from pincheck.reports.view import View, page, printable
from pincheck.reports.wording import causes, counted, revision, summary

_MOST_PLACES = 10
_MOST_CHARACTERS = 60_000
"""GitHub refuses a comment of more than 65,536."""

# Code in backticks stays code. So does any word that a host would make a link or a mention of.
_CODE = re.compile(r"`([^`]+)`|((?<![^\s`])[^\s`]*(?:@|://|www\.|#\d)[^\s`]*)")


def render(report: Report, view: View) -> str:
    verdict, _, counts = summary(report).partition(": ")
    lines = [f"## pincheck: {verdict}", "", f"{counts}.", ""]
    lines += [line for problem in report.problems for line in (f"> **No verdict:** {_text(problem)}", "")]
    size, left_out = 0, 0
    for block, findings in _blocks(report, view):
        size += sum(len(line) + 1 for line in block)
        if view.verbose or size <= _MOST_CHARACTERS:
            lines += [*block, ""]
        else:
            left_out += findings
    notes = [f"Too long to show here: {counted(left_out, 'finding')}."] * bool(left_out) + list(report.notes)
    if report.unreached:
        notes.append(f"Not reached from this project: {counted(len(report.unreached), 'break')} between packages.")
    return page([*lines, *(line for note in notes for line in (f"<sub>{_text(note)}</sub>", ""))][:-1])


def _blocks(report: Report, view: View) -> Iterator[tuple[list[str], int]]:
    """Paragraphs, each with the number of findings that it shows."""
    moves: dict[str, list[PinStatus]] = {}
    for status in report.pins:
        if status.moved_from:
            moves.setdefault(status.pin.package, []).append(status)
    groups = causes(f for f in report.findings if not (f.code == "pin-moved" and f.package in moves))
    touching = {package: [group for group in groups if group[0].package == package] for package in moves}
    for package in sorted(moves, key=lambda package: not touching[package]):
        yield _move(moves[package], touching[package], report), 0
        yield from ((_cause(group, report.folder, view), len(group)) for group in touching[package])
    others = [group for group in groups if group[0].package not in moves]
    if others and moves:
        yield ["### Other findings"], 0
    yield from ((_cause(group, report.folder, view), len(group)) for group in others)


def _move(statuses: Sequence[PinStatus], groups: list[list[Finding]], report: Report) -> list[str]:
    moves = dict.fromkeys(f"{_code(short_revision(s.moved_from))} to {_code(revision(s))}" for s in statuses)
    places = ", ".join(dict.fromkeys(_code(report.folder + str(s.pin.span)) for s in statuses if s.pin.span))
    facts = [f"Pinned at {places}."] if places else []
    if groups:
        verb = "touches" if len(groups) == 1 else "touch"
        facts.append(
            f"{counted(len(groups), 'change')} {verb} this project, in {counted(sum(map(len, groups)), 'place')}."
        )
    elif not report.problems:
        facts.append("No finding is reported for it.")
    if others := max(status.other_changes or 0 for status in statuses):
        facts.append(f"{counted(others, 'other change')} {'does' if others == 1 else 'do'} not touch this project.")
    return [f"### {_text(statuses[0].pin.package)}: {', '.join(moves)}", "", " ".join(facts)]


def _cause(group: list[Finding], folder: str, view: View) -> list[str]:
    first = group[0]
    shown = group if view.verbose else group[:_MOST_PLACES]
    rest = f" and {len(group) - len(shown):,} more" if len(shown) < len(group) else ""
    return [
        f"- **{first.severity}** {_code(first.code)}: {_text(first.message)}",
        f"  - at {', '.join(_code(folder + str(finding.span)) for finding in shown)}{rest}",
        *(f"  - {_text(name)}: {_text(text) if name == 'fix' else _code(text)}" for name, text in first.notes),
    ]


def _code(text: str) -> str:
    text = printable(text)
    fence = "`" * (max(map(len, re.findall(r"`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text or ' '}`"


def _text(text: str) -> str:
    pieces = _CODE.split(printable(text))
    parts = []
    for index, piece in enumerate(pieces):
        if index % 3 == 0:
            # Two code spans that touch would read as one with a longer fence.
            gap = " " if 0 < index < len(pieces) - 1 else ""
            parts.append(re.sub(r"[\\`*_\[\]<>|~&$]", r"\\\g<0>", piece) or gap)
        elif piece:
            parts.append(_code(piece))
    return "".join(parts)
