"""What the cached outcomes assumed of each pinned package, so that moving one spoils only those that imported it."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pincheck import cache
from pincheck.engine.plan import Subject, Trial, lineups_of
from pincheck.engine.shelf import Opened, Revision


class Assumed(Struct, array_like=True):
    terms: str
    """A hash of its pins and their moves. A pin itself may hold a secret."""
    held: dict[int, str] = {}
    """What each revision that was opened held, by its place among the package's."""
    names: set[str] = set()
    """The imports that those provide."""


class Basis:
    def __init__(self, subjects: Sequence[Subject], trials: Sequence[Trial]) -> None:
        lineups = lineups_of(trials)
        self._shelf = lineups[0].shelf
        self.outline = sorted((s.pin.package, s.pin.kind) for s in subjects), [bool(t.lineup.others) for t in trials]
        """Runs that differ in this share no outcome."""
        terms: dict[str, list[object]] = {}
        for subject in subjects:
            pins = [replace(pin, span=None) for pin in (subject.pin, *subject.earlier)]
            recent = [subject.is_recent(number) for number in range(1, len(pins))]
            terms.setdefault(subject.pin.package, []).append((pins, recent))
        self._terms = {package: cache.digest(ascii(each).encode()) for package, each in terms.items()}
        self._revisions = {p: list(dict.fromkeys(lineup.revisions[p] for lineup in lineups)) for p in terms}

    def changed(self, known: Mapping[str, Assumed]) -> list[str]:
        return [package for package, assumed in known.items() if not self._holds(package, assumed)]

    def _holds(self, package: str, assumed: Assumed) -> bool:
        revisions = self._revisions[package]
        is_same = assumed.terms == self._terms[package]
        return is_same and all(self._shelf.held(revisions[at]) == held for at, held in assumed.held.items())

    def names(self, package: str) -> set[str]:
        """The imports that any of its revisions provides. They are all opened."""
        self._shelf.attempt_all(self._revisions[package])
        return self._provided(self._revisions[package])

    def _provided(self, revisions: Sequence[Revision]) -> set[str]:
        found = map(self._shelf.attempt, revisions)
        return {name for each in found if isinstance(each, Opened) for name in each.provider.roots}

    def assumed(self) -> dict[str, Assumed]:
        """Of the packages that this process has opened."""
        found = {}
        for package, revisions in self._revisions.items():
            if opened := {at: each for at, each in enumerate(revisions) if each in self._shelf.asked}:
                held = {at: self._shelf.held(each) for at, each in opened.items()}
                found[package] = Assumed(self._terms[package], held, self._provided(list(opened.values())))
        return found
