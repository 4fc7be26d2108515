"""Which revisions a project's code is checked at, and which it is compared with."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from msgspec import Struct

from pincheck.api.provider import Provider
from pincheck.engine.lineup import Lineup
from pincheck.engine.shelf import Revision, Shelf
from pincheck.engine.steps import Steps
from pincheck.history.timeline import Move, is_same
from pincheck.model.pin import Pin


class Subject(Struct, frozen=True, array_like=True, dict=True):
    """A pin that is checked, with its past."""

    pin: Pin
    moves: tuple[Move, ...] = ()

    @cached_property
    def earlier(self) -> list[Pin]:
        """Newest first. A revision's number is its place here, counted from 1."""
        found: list[Pin] = []
        for move in self.moves:
            if not any(is_same(move.before, known) for known in (self.pin, *found)):
                found.append(move.before)
        return found

    def is_recent(self, number: int) -> bool:
        return self._are_recent[number - 1]

    @cached_property
    def _are_recent(self) -> list[bool]:
        return [any(move.is_recent and is_same(move.before, pin) for move in self.moves) for pin in self.earlier]

    @property
    def recent_move(self) -> Pin | None:
        """The pin as it was before all recent moves."""
        before = next((move.before for move in reversed(self.moves) if move.is_recent), None)
        return before if before and not is_same(before, self.pin) else None


class Contrast(Struct, frozen=True):
    """Other revisions that the same code is evaluated at."""

    lineup: Lineup
    numbers: Mapping[str, int]
    """By package, the number of its earlier revision. It is 0 for the other end of a range."""
    changed: Collection[str]
    """The packages whose revision here is in no contrast before this one."""


class Trial(Struct, frozen=True):
    """One set of revisions that the code must fit."""

    lineup: Lineup
    subjects: Mapping[str, Subject]
    contrasts: Sequence[Contrast]
    own: Collection[str] | None
    """The packages that it checks. None for the first trial, which checks all."""


def plan(shelf: Shelf, project: Provider, subjects: Sequence[Subject], imported: Collection[str]) -> list[Trial]:
    """Alternative pins of a package, and the floors of ranges, each add a trial."""
    alternatives: dict[str, list[Subject]] = {}
    for subject in subjects:
        alternatives.setdefault(subject.pin.package, []).append(subject)
    trials = []
    for index in range(max(map(len, alternatives.values()), default=1)):
        chosen = {package: each[index if index < len(each) else 0] for package, each in alternatives.items()}
        own = [package for package, each in alternatives.items() if index < len(each)]
        trials += _trials(shelf, project, chosen, own, imported, is_first=not index)
    return trials


def _trials(
    shelf: Shelf,
    project: Provider,
    chosen: Mapping[str, Subject],
    own: list[str],
    imported: Collection[str],
    *,
    is_first: bool,
) -> list[Trial]:
    newest = {package: Revision(subject.pin) for package, subject in chosen.items()}
    floors = {package: Revision(chosen[package].pin, "floor") for package in own if _has_floor(chosen[package].pin)}
    earlier = {package: revisions for package in own if (revisions := _earlier(chosen[package]))}
    others = {p: [*earlier.get(p, ()), *([floors[p]] if p in floors else [])] for p in (*earlier, *floors)}

    def lineup(changes: Mapping[str, Revision]) -> Lineup:
        made = Lineup(shelf, project, {**newest, **changes}, imported)
        made.others = {package: [newest[package]] if package in changes else each for package, each in others.items()}
        return made

    now, floor, contrasts = lineup({}), lineup(floors), []
    for number in range(1, max(map(len, earlier.values()), default=0) + 1):
        numbers = {package: min(number, len(each)) for package, each in earlier.items()}
        then = lineup({package: earlier[package][n - 1] for package, n in numbers.items()})
        then.earlier = numbers
        contrasts.append(Contrast(then, numbers, [package for package, n in numbers.items() if n == number]))
    chain = [now, *(contrast.lineup for contrast in contrasts)]
    steps = Steps(shelf, [each.revisions for each in chain])
    for each in chain:
        each.steps = steps
    ends = dict.fromkeys(floors, 0)
    trials = [Trial(now, chosen, [*contrasts, *[Contrast(floor, ends, ends)] * bool(ends)], None if is_first else own)]
    return trials + [Trial(floor, chosen, [Contrast(now, ends, ends)], ends)] * bool(ends)


def _has_floor(pin: Pin) -> bool:
    if pin.kind != "range":
        return False
    from pincheck.pins.ranges import has_floor

    return has_floor(pin)


def _earlier(subject: Subject) -> list[Revision]:
    commits = {move.before: move.parent for move in subject.moves if move.before.patches}
    return [Revision(pin, commit=commits.get(pin, "")) for pin in subject.earlier]


def lineups_of(trials: Sequence[Trial]) -> list[Lineup]:
    return list(
        dict.fromkeys(lineup for trial in trials for lineup in (trial.lineup, *(c.lineup for c in trial.contrasts)))
    )
