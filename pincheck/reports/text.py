"""For people at a terminal: one item for each cause, then a summary."""

from collections.abc import Iterator

from pincheck.model.finding import Finding
from pincheck.model.pin import short_revision
from pincheck.model.report import Report
from pincheck.reports import excerpt
from pincheck.reports.view import View, page, printable
from pincheck.reports.wording import causes, counted, revision, summary

_MOST_PLACES = 12


def render(report: Report, view: View) -> str:
    items = [_cause(group, view) for group in causes(report.findings)]
    if view.verbose:
        items += [_unreached(report, view), _unchecked(report, view), _pins(report, view)]
    lines = [line for item in map(list, items) if item for line in (*item, "")]
    notes = list(report.notes)
    if report.unreached and not view.verbose:
        breaks = counted(len(report.unreached), "break")
        notes.append(f"{breaks} between pinned packages that this project does not reach (--verbose lists them).")
    for note in notes:
        lines += view.hang("note: ", note, "note")
    verdict, _, counts = summary(report).partition(": ")
    return page(lines + view.hang(f"{verdict}: ", counts, "good" if report.passed else "error"))


def _cause(group: list[Finding], view: View) -> Iterator[str]:
    first = group[0]
    head = f"{first.severity}[{first.code}]: "
    line, *more = view.wrap(first.message, len(head), 2)
    yield view.paint(head, first.severity) + view.paint(line, "bold")
    yield from ("  " + view.paint(line, "bold") for line in more)
    gutter = max(len(str(first.span.line + len(first.excerpt) - 1)), 2)
    yield f"{' ' * gutter}{view.paint('-->', 'frame')} {printable(str(first.span))}:{first.span.column}"
    yield from excerpt.draw(first, gutter, view)
    notes = [*first.notes, *([("also", _places(group[1:], view))] if group[1:] else [])]
    width = max([6, *(len(name) for name, _ in notes)])
    for name, text in notes:
        yield from view.hang(f"{' ' * gutter} = {printable(name):<{width}}  ", text, "frame")


def _places(findings: list[Finding], view: View) -> str:
    shown = findings if view.verbose else findings[:_MOST_PLACES]
    rest = f" and {len(findings) - len(shown):,} more (--verbose lists them)" if len(shown) < len(findings) else ""
    return ", ".join(str(finding.span) for finding in shown) + rest


def _unreached(report: Report, view: View) -> Iterator[str]:
    if report.unreached:
        yield view.paint("Breaks between pinned packages that this project does not reach:", "bold")
    for finding in report.unreached:
        yield from view.hang("  ", f"{finding.span}  [{finding.code}] {finding.message}", indent=6)


def _unchecked(report: Report, view: View) -> Iterator[str]:
    if report.unchecked:
        yield view.paint("Unchecked uses:", "bold")
    for use in report.unchecked:
        yield from view.hang("  ", f"{use.span}:{use.span.column}  {use.symbol or use.package}: {use.reason}", indent=6)


def _pins(report: Report, view: View) -> Iterator[str]:
    if report.pins:
        yield view.paint("Pins:", "bold")
    for status in report.pins:
        facts = [f"read from {status.origin}" if status.origin else status.passed_over or "not read"]
        if status.earlier:
            facts.append(f"calls judged back to {short_revision(status.earlier[-1])}")
        yield from view.hang("  ", f"{status.pin.package} {revision(status)}: {'; '.join(facts)}", indent=6)
