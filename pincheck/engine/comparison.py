"""How a package's API changed between two revisions, and where that touches the project."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

from msgspec import msgpack
from msgspec.structs import replace

from pincheck import cache
from pincheck.checks._changes import changes_of, touches
from pincheck.engine.course import Course
from pincheck.engine.describe import alone, public_names
from pincheck.engine.reach import Contact, contacts
from pincheck.engine.search import turn
from pincheck.engine.shelf import Revision
from pincheck.engine.workers import room
from pincheck.engine.workspace import Workspace
from pincheck.flow.session import Session
from pincheck.flow.trace import Place
from pincheck.model.change import EFFECTS, Change, Comparison
from pincheck.model.definition import Definition
from pincheck.model.errors import NoVerdictError
from pincheck.model.options import Access, Options, Settings
from pincheck.model.pin import Pin
from pincheck.pins.address import repository_of
from pincheck.pins.layout import USUAL_FILES
from pincheck.pins.requirement import parse_requirement
from pincheck.uses.defaults import differ
from pincheck.uses.definitions import definition_of, definitions_below, parameter_of, value_of


def compare(
    root: Path,
    settings: Settings,
    access: Access,
    requirements: tuple[str, str],
    everything: bool,
    progress: Callable[[str], None],
) -> Comparison:
    workspace = Workspace(root, settings, Options(access))
    old, new = (_Api(workspace, parse_requirement(text)) for text in requirements)
    progress(f"comparing {old.pin.package} {old.pin.label} and {new.pin.label}")
    uses = contacts(workspace, old.pin) if any((root / name).exists() for name in USUAL_FILES) else []
    changes = _changes(old, new, uses)
    shown = [change for change in changes if change.places or everything or not uses]
    if shown and repository_of(old.pin) and repository_of(old.pin) == repository_of(new.pin):
        progress("finding the commits")
        shown = list(_with_commits(workspace, old, new, shown))
    others = len(changes) - len(shown) if uses and not everything else None
    return Comparison(new.pin.package, old.resolved, new.resolved, tuple(shown), others)


def count_others(workspace: Workspace, old: Pin, new: Pin) -> int | None:
    """How many changes of a move touch no use in the project. None if that cannot be told."""
    try:
        changes = _changes(_Api(workspace, old), _Api(workspace, new), contacts(workspace, old))
    except NoVerdictError:
        return None
    return sum(not change.places for change in changes)


class _Api:
    def __init__(self, workspace: Workspace, pin: Pin) -> None:
        self.pin, self._workspace = pin, workspace
        self.resolved = workspace.shelf.open(Revision(pin)).resolved
        self.key = workspace.shelf.held(Revision(pin)), workspace.settings.python

    @cached_property
    def session(self) -> Session:
        return alone(self._workspace, self.pin).session

    def public(self) -> dict[str, Definition]:
        tops = public_names(self._workspace, self.pin)
        return dict(pair for top in tops for pair in definitions_below(self.session, top, once=True))

    def parameter(self, name: str, parameter: str) -> Place | None:
        return parameter_of(self.session, value_of(self.session, name), parameter)


def _changes_of(name: str, old: _Api, new: _Api, was: Definition | None, now: Definition | None) -> Iterator[Change]:
    def is_respelled(parameter: str) -> bool:
        before, after = old.parameter(name, parameter), new.parameter(name, parameter)
        return before is not None and after is not None and not differ(before, after)

    return changes_of(
        name, was or definition_of(old.session, name), now or definition_of(new.session, name), is_respelled
    )


def _changes(old: _Api, new: _Api, uses: Sequence[Contact]) -> list[Change]:
    by_name: dict[str, list[Contact]] = {}
    for use in uses:
        for name in sorted(use.names):
            by_name.setdefault(name, []).append(use)
    with room():
        found = _public_changes(old, new)
        listed = {name for change in found for name in change.names}
        used = [name for name in by_name if name not in listed and definition_of(old.session, name)]
        found = _merged([*found, *(change for name in used for change in _changes_of(name, old, new, None, None))])
    changes = []
    for change in found:
        spans = {use.span for name in change.names for use in by_name.get(name, ()) if touches(change, use.shape)}
        changes.append(replace(change, places=tuple(sorted(spans))))
    return sorted(changes, key=lambda change: (list(EFFECTS).index(change.how), change.names[0]))


def _public_changes(old: _Api, new: _Api) -> list[Change]:
    key = ascii((old.key, new.key))
    if (stored := cache.load("changes", key)) is not None:
        return msgpack.decode(stored, type=list[Change])
    was, now = old.public(), new.public()
    found = _merged(
        change for name in was | now for change in _changes_of(name, old, new, was.get(name), now.get(name))
    )
    cache.store("changes", key, msgpack.encode(found))
    return found


def _merged(changes: Iterable[Change]) -> list[Change]:
    """One change under several names is one, and what comes or goes with its module or class is not listed."""
    changes = list(changes)
    whole = {
        name for change in changes if change.how in ("removed", "added") and not change.was for name in change.names
    }
    groups: dict[object, list[Change]] = {}
    for change in changes:
        first = change.names[0]
        if first.rpartition(".")[0] not in whole:
            place = (change.files, first.rpartition(".")[2]) if change.files else first
            groups.setdefault((place, change.message, change.was, change.now), []).append(change)
    return [
        replace(
            group[0], names=tuple(sorted({n for each in group for n in each.names}, key=lambda n: (n.count("."), n)))
        )
        for group in groups.values()
    ]


def _with_commits(workspace: Workspace, old: _Api, new: _Api, changes: Sequence[Change]) -> Iterator[Change]:
    course = Course(workspace, new.pin)
    start, end = course.resolve(old.pin.revision), course.start
    apis: dict[str, _Api] = {start: old, end: new}
    ways = {files: course.between(start, end, set(files)) for files in {change.files for change in changes}}

    def has_come(change: Change, commits: Sequence[str], place: int) -> bool:
        if commits[place] not in apis:
            apis[commits[place]] = _Api(workspace, course.at(commits[place]))
        there = _changes_of(change.names[0], old, apis[commits[place]], None, None)
        return any((each.how, each.message) == (change.how, change.message) for each in there)

    for change in changes:
        subjects, likely = ways[change.files]
        commits = list(subjects)
        if len(commits) > 1:
            with room():
                commit = commits[turn(0, len(commits) - 1, likely, partial(has_come, change, commits))]
            change = replace(change, commit=commit, subject=subjects[commit])
        yield change
