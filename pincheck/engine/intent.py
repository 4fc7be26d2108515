"""Settles each suspect call by the revision that history shows it was written for."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pincheck.engine.outcome import Suspect
from pincheck.engine.plan import Subject, Trial
from pincheck.history.calls import Written
from pincheck.history.intent import last_edited, written_for
from pincheck.history.lineage import WORKING_TREE, Lineage
from pincheck.history.timeline import Timeline, counterpart, is_same
from pincheck.model.finding import Finding
from pincheck.model.pin import Pin
from pincheck.model.tree import Tree

_UNSURE = "unsure", "the call was rewritten since, so history cannot tell which order it means"


def settle(
    suspects: Sequence[Suspect], trials: Sequence[Trial], written: Sequence[Pin], timeline: Timeline | None, tree: Tree
) -> Iterator[Finding]:
    """`written` are the pins in the working tree, which a preview leaves in force there."""
    lineage = Lineage(timeline, tree) if timeline and timeline.head else None
    for suspect in suspects:
        subject = trials[suspect.trial].subjects[suspect.package]
        versions: list[tuple[int, Written]] = []
        if timeline and lineage and not lineage.is_unchanged_since_base(suspect.path):
            for commit, call in lineage.versions(suspect.path, suspect.name, suspect.start, suspect.end):
                number = _number(subject, written if commit == WORKING_TREE else timeline.pins_at(commit))
                versions.insert(0, (len(subject.earlier) if number is None else number, call))
                if number is None:
                    break
        number, is_certain = (
            written_for(versions, suspect.layouts, suspect.matter) if versions else (len(subject.earlier), True)
        )
        if suspect.any_edit and versions:
            number, is_certain = last_edited(versions), True
        finding = suspect.findings.get(number)
        if finding and not is_certain and finding.severity == "error":
            is_named = suspect.otherwise and suspect.otherwise.severity == "error"
            unsure = replace(finding, severity="warning", edits=(), notes=(*finding.notes, _UNSURE))
            finding = finding if is_named else unsure if subject.is_recent(number) else None
        if finding := finding or suspect.otherwise:
            yield finding


def _number(subject: Subject, pins: Sequence[Pin]) -> int | None:
    """None for a revision that lies too far back."""
    pin = counterpart(subject.pin, pins)
    return next((n for n, known in enumerate((subject.pin, *subject.earlier)) if pin and is_same(pin, known)), None)
