"""The findings that only a package's function bodies show, or rule out, as a snapshot keeps them."""

from collections.abc import Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from pincheck.engine.known import known_for
from pincheck.engine.outcome import Outcome
from pincheck.engine.plan import Subject
from pincheck.engine.shelf import Opened, Revision, Shelf
from pincheck.engine.workspace import Part, Workspace
from pincheck.model.finding import Finding
from pincheck.model.span import Span
from pincheck.model.text import decode
from pincheck.model.tree import Tree
from pincheck.rules.book import SNAPSHOT
from pincheck.rules.schema import Verdict, VerdictKind


class Lines:
    """Finds a use again by its text, whatever was added above it."""

    def __init__(self, tree: Tree) -> None:
        def read(path: str) -> list[str]:
            return decode(tree.read(path)).replace("\r\n", "\n").split("\n") if path in tree.paths() else []

        self._read = cache(read)

    def _starts(self, path: str, text: Sequence[str]) -> list[int]:
        lines = [line.strip() for line in self._read(path)]
        return [i + 1 for i, line in enumerate(lines) if line == text[0] and lines[i : i + len(text)] == list(text)]

    def _indent(self, path: str, line: int) -> int:
        text = self._read(path)[line - 1]
        return len(text) - len(text.lstrip())

    def verdict(self, finding: Finding, kind: VerdictKind) -> Verdict:
        span = finding.span
        last = max(span.line, span.end_line)
        text = [line.strip() for line in self._read(span.path)[span.line - 1 : last]]
        columns = span.column - self._indent(span.path, span.line), span.end_column - self._indent(span.path, last)
        occurrence = self._starts(span.path, text).index(span.line) + 1
        fault = finding.code, finding.severity, finding.symbol, finding.message
        return Verdict(kind, span.path, "\n".join(text), columns, *fault, finding.scope, occurrence)

    def span(self, verdict: Verdict) -> Span | None:
        path, text = verdict.path, verdict.text.split("\n")
        starts = self._starts(path, text)
        if not 0 < verdict.occurrence <= len(starts):
            return None
        first = starts[verdict.occurrence - 1]
        last, (start, end) = first + len(text) - 1, verdict.columns
        return Span(path, first, start + self._indent(path, first), last, end + self._indent(path, last))


def recall(part: Part, subjects: Sequence[Subject], outcome: Outcome) -> None:
    """Bring the findings that signatures gave in line with those that the source did."""
    outcome.problems += _unanswered(part.workspace, subjects)
    lines, paths = Lines(part.workspace.tree), {*part.code.paths, *part.project.files}
    for package, verdict in _verdicts(part.workspace.shelf, subjects):
        span = lines.span(verdict) if verdict.path in paths else None
        if span is None:
            is_gone = verdict.path in paths or verdict.path not in part.workspace.tree.paths()
            if is_gone and verdict.kind == "found" and verdict.severity == "error":
                outcome.problems.append(
                    f"{SNAPSHOT} records an error in {verdict.path} that only the source of {package} shows, and "
                    "that code has changed. Run `pincheck snapshot` where the source can be reached."
                )
            continue
        about = verdict.code, verdict.severity, span, verdict.message, package, verdict.symbol
        recorded = Finding(*about, notes=(("from", SNAPSHOT),), scope=verdict.scope)
        given = [finding for finding in outcome.findings if _place(finding) == _place(recorded)]
        given = [finding for finding in given if finding.notes != recorded.notes]
        outcome.findings = [finding for finding in outcome.findings if finding not in given]
        if verdict.kind == "reworded":
            outcome.findings += [replace(f, message=recorded.message, symbol=recorded.symbol) for f in given]
        outcome.findings += [recorded] * (verdict.kind == "found")


def _place(finding: Finding) -> tuple[object, ...]:
    return finding.span.path, finding.span.line, finding.span.column, finding.code, finding.severity


def differences(wanted: Sequence[Finding], given: Sequence[Finding], tree: Tree) -> Iterator[tuple[str, Verdict]]:
    """What turns the findings on uses that are given into those that are wanted, each with its package."""
    lines = Lines(tree)
    source, signatures = (_by_place(findings) for findings in (wanted, given))
    for place in signatures | source:
        ours, theirs = source.get(place, []), signatures.get(place, [])
        if {(f.message, f.symbol) for f in ours} != {(f.message, f.symbol) for f in theirs}:
            kind: VerdictKind = "passed" if not ours else "reworded" if len(ours) == len(theirs) == 1 else "found"
            yield from ((finding.package, lines.verdict(finding, kind)) for finding in ours or theirs[:1])


def _by_place(findings: Sequence[Finding]) -> dict[object, list[Finding]]:
    found: dict[object, list[Finding]] = {}
    for finding in (finding for finding in findings if finding.symbol):
        found.setdefault(_place(finding), []).append(finding)
    return found


def _verdicts(shelf: Shelf, subjects: Sequence[Subject]) -> Iterator[tuple[str, Verdict]]:
    """They hold only at the revision that they were recorded for."""
    for pin in (subject.pin for subject in subjects):
        tables = (known for file in shelf.rules.files_of(pin.package).values() for known in file.known)
        is_judged = any(known.verdict and known.package == pin.package for known in tables)
        if is_judged and isinstance(opened := shelf.attempt(Revision(pin)), Opened) and opened.known:
            yield from ((pin.package, verdict) for verdict in opened.known.verdict)


def _unanswered(workspace: Workspace, subjects: Sequence[Subject]) -> Iterator[str]:
    """Checking packages against each other takes their sources, so the snapshot must have seen each move."""
    if workspace.options.deep:
        yield f"--deep needs the sources, and {SNAPSHOT} stands in for some. Run it where they can be reached."
    for pin in (subject.pin for subject in subjects if subject.recent_move and len(subjects) > 1):
        if pin.kind != "path" and not ((known := known_for(workspace.shelf, Revision(pin))) and known.is_recorded):
            yield f"{pin.package} moved to {pin.label}, which {SNAPSHOT} does not hold. Run `pincheck snapshot`."
