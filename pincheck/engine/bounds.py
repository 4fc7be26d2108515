"""For an error at one end of a range only, says which bound is wrong and what it should be."""

from bisect import bisect_left
from collections.abc import Sequence

from msgspec.structs import replace

from pincheck import cache
from pincheck.engine.code import Code
from pincheck.engine.plan import Subject, plan
from pincheck.engine.shelf import Revision, Shelf
from pincheck.engine.workers import room
from pincheck.history.timeline import Move
from pincheck.model.errors import NoVerdictError
from pincheck.model.finding import Finding
from pincheck.model.pin import Pin

_OF_ORDER = ("argument-moved", "result-mismatch")


def with_bounds(findings: Sequence[Finding], shelf: Shelf, code: Code, subjects: Sequence[Subject]) -> list[Finding]:
    pins = {subject.pin.package: subject.pin for subject in reversed(subjects)}
    pins |= {subject.pin.package: subject.pin for subject in reversed(subjects) if subject.pin.kind == "range"}
    advice: dict[tuple[str, str, str], str] = {}
    noted = []
    for finding in findings:
        pin, cause = pins.get(finding.package), (finding.code, finding.symbol, finding.message)
        if pin and pin.kind == "range" and finding.severity == "error" and finding.span.path in code.digests:
            if cause not in advice:
                advice[cause] = _Search(shelf, code, list(pins.values()), pin, finding).advice()
            finding = replace(finding, notes=(*finding.notes, *[("bound", advice[cause])] * bool(advice[cause])))
        noted.append(finding)
    return noted


class _Search:
    def __init__(self, shelf: Shelf, code: Code, pins: Sequence[Pin], pin: Pin, finding: Finding) -> None:
        self._shelf, self._code, self._pins, self._pin, self._finding = shelf, code, pins, pin, finding

    def advice(self) -> str:
        """Empty if both ends have the error, or if that cannot be told."""
        from pincheck.pins.ranges import fitting, has_floor

        pin, shelf, finding = self._pin, self._shelf, self._finding
        if not has_floor(pin) or shelf.open(Revision(pin)).known:
            return ""
        listed = shelf.store.releases(pin.package, pin.index, pin.extra_indexes, pin.find_links)
        versions = fitting(pin.revision, listed, shelf.python)
        if len(versions) < 2:
            return ""
        ends = [shelf.held(Revision(pin, end)) for end in ("floor", "newest")]
        key = ascii((finding, versions, ends, shelf.python, self._code.digests[finding.span.path]))
        if (known := cache.load("bounds", key)) is not None:
            return known.decode()
        text = ""
        try:
            at_floor, at_newest = self._shows(versions[0], versions[-1]), self._shows(versions[-1], versions[0])
            is_order = finding.code in _OF_ORDER and at_floor and at_newest
            if at_floor != at_newest or is_order:
                text = "the floor is too low" if not at_newest else "the range reaches too high" if not at_floor else ""
                text = self._with_version(text, versions)
        except NoVerdictError:
            return text
        cache.store("bounds", key, text.encode())
        return text

    def _with_version(self, fault: str, versions: Sequence[str]) -> str:
        if "floor" in fault:
            at = bisect_left(versions, True, 1, len(versions) - 1, key=lambda each: not self._shows(each, versions[-1]))
            return f"{fault}: require >={versions[at]}"
        at = bisect_left(versions, True, 1, len(versions) - 1, key=lambda each: self._shows(each, versions[0]))
        if fault:
            return f"{fault}: require <{versions[at]}, or support both"
        return f"the order changed in {versions[at]}: require >={versions[at]} or <{versions[at]}, or support both"

    def _shows(self, version: str, other: str) -> bool:
        """Whether the error stands at one release, for code that was written for the other."""
        from pincheck.engine.judge import judge
        from pincheck.flow.memo import LEDGER

        pin, before = (replace(self._pin, kind="version", revision=each, hashes=()) for each in (version, other))
        self._shelf.open(Revision(pin))
        subjects = [Subject(each) for each in self._pins if each is not self._pin]
        subjects.append(Subject(pin, (Move(before, pin, False),)))
        trial = plan(self._shelf, self._code.provider, subjects, self._code.imported)[0]
        span = self._finding.span
        file = self._code.provider.file(span.path)
        found: list[Finding] = []
        with room():
            for statement in file.outline.statements:
                if file.span(statement.end, statement.end).line >= span.line:
                    LEDGER.mask = 0
                    outcome = judge([trial], span.path, statement)
                    found += [*outcome.findings, *(f for each in outcome.suspects for f in each.findings.values())]
                if file.span(statement.start, statement.start).line > span.line:
                    break
        return any(each.span == span and each.severity == "error" for each in found)
