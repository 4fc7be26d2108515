"""Settles each suspect call by the revision that history shows it was written for."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from pincheck import cache
from pincheck.engine.outcome import Suspect
from pincheck.engine.plan import Subject, Trial
from pincheck.history.timeline import Timeline, counterpart, is_same
from pincheck.model.finding import Finding
from pincheck.model.pin import Pin
from pincheck.model.tree import Tree

if TYPE_CHECKING:
    from pincheck.history.calls import Written
    from pincheck.history.lineage import Lineage

_UNSURE = "unsure", "the call was rewritten since, so history cannot tell which order it means"


def settle(
    suspects: Sequence[Suspect], trials: Sequence[Trial], written: Sequence[Pin], timeline: Timeline | None, tree: Tree
) -> Iterator[Finding]:
    """`written` are the pins in the working tree, which a preview leaves in force there."""
    tracer = _Tracer(timeline, tree, written) if timeline and timeline.head else None
    for suspect in suspects:
        subject = trials[suspect.trial].subjects[suspect.package]
        number, is_certain = tracer.revision(suspect, subject) if tracer else (len(subject.earlier), True)
        finding = suspect.findings.get(number)
        if finding and not is_certain and finding.severity == "error":
            is_named = suspect.otherwise and suspect.otherwise.severity == "error"
            unsure = replace(finding, severity="warning", edits=(), notes=(*finding.notes, _UNSURE))
            finding = finding if is_named else unsure if subject.is_recent(number) else None
        if finding := finding or suspect.otherwise:
            yield finding
    if tracer:
        tracer.save()


class _Tracer:
    """Remembers the answers for committed files, which last until the next commit."""

    def __init__(self, timeline: Timeline, tree: Tree, written: Sequence[Pin]) -> None:
        self._timeline, self._tree, self._written = timeline, tree, written
        stored = cache.load("intents", timeline.key)
        self._known = msgspec.msgpack.decode(stored, type=dict[str, tuple[int, bool]]) if stored else {}
        self._has_learnt = False

    @cached_property
    def _lineage(self) -> "Lineage":
        from pincheck.history.lineage import Lineage

        return Lineage(self._timeline, self._tree)

    def revision(self, suspect: Suspect, subject: Subject) -> tuple[int, bool]:
        """The number of the revision that the call was written for, and whether that is certain."""
        call = replace(suspect, findings={}, otherwise=None)
        key = cache.digest(ascii((self._tree.digest(suspect.path), call, subject)).encode())
        if key in self._known:
            return self._known[key]
        answer, is_committed = self._trace(suspect, subject)
        if is_committed:
            self._known[key], self._has_learnt = answer, True
        return answer

    def _trace(self, suspect: Suspect, subject: Subject) -> tuple[tuple[int, bool], bool]:
        from pincheck.history.intent import last_edited, written_for
        from pincheck.history.lineage import WORKING_TREE

        versions: list[tuple[int, Written]] = []
        is_committed = True
        if not self._lineage.is_unchanged_since_base(suspect.path):
            for commit, call in self._lineage.versions(suspect.path, suspect.name, suspect.start, suspect.end):
                is_committed &= commit != WORKING_TREE
                number = _number(subject, self._written if commit == WORKING_TREE else self._timeline.pins_at(commit))
                versions.insert(0, (len(subject.earlier) if number is None else number, call))
                if number is None:
                    break
        if not versions:
            return (len(subject.earlier), True), is_committed
        if suspect.any_edit:
            return (last_edited(versions), True), is_committed
        return written_for(versions, suspect.layouts, suspect.matter), is_committed

    def save(self) -> None:
        if self._has_learnt:
            cache.store("intents", self._timeline.key, msgspec.msgpack.encode(self._known))


def _number(subject: Subject, pins: Sequence[Pin]) -> int | None:
    """None for a revision that lies too far back."""
    pin = counterpart(subject.pin, pins)
    return next((n for n, known in enumerate((subject.pin, *subject.earlier)) if pin and is_same(pin, known)), None)
