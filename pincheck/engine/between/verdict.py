"""Checks the pinned packages of one project against each other. An answer from the cache loads no evaluator."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec

from pincheck import cache
from pincheck.checks import dependency_broken
from pincheck.engine.between.breaks import Break, Reached
from pincheck.engine.between.stage import Pair, Stage
from pincheck.engine.code import Code
from pincheck.engine.outcome import Outcome, total
from pincheck.engine.plan import Subject, Trial
from pincheck.engine.shelf import Revision
from pincheck.engine.workspace import Part
from pincheck.history.timeline import counterpart
from pincheck.model import limits
from pincheck.model.errors import NoVerdictError
from pincheck.model.finding import Finding
from pincheck.model.pin import Pin


def between(part: Part, subjects: Sequence[Subject], trials: Sequence[Trial]) -> Outcome:
    """A range counts at its newest release only, since nothing installs all floors together."""
    newest = (trial for trial in trials if all(each.end == "newest" for each in trial.lineup.revisions.values()))
    packages = [subject.pin.package for subject in subjects]
    several = {package for package in packages if packages.count(package) > 1}
    return total(_Check(part, trial, several).outcome() for trial in newest if len(trial.subjects) > 1)


class _Check:
    def __init__(self, part: Part, trial: Trial, several: set[str]) -> None:
        """`several` holds the packages that have alternative pins."""
        self._part, self._trial, self._several = part, trial, several
        self._pins = {package: subject.pin for package, subject in trial.subjects.items()}
        self._is_deep = part.workspace.options.deep
        self._stage = Stage(trial.lineup.shelf, trial.lineup.revisions, dict(_earlier(trial)))

    def outcome(self) -> Outcome:
        stage, code, outcome = self._stage, self._part.code, Outcome()
        try:
            context = [(pin.kind, pin.extras, pin.marker) for pin in self._pins.values()], sorted(self._several)
            key = ascii((context, self._is_deep, sorted(self._trial.own or ())))
            self._note_unread(outcome)
            breaks = stage.kept("breaks", key, list[Break], self._scan)
            if not breaks:
                return outcome
            place = ascii((key, code.paths, code.digests))
            reached = stage.kept("paths", place, list[Reached], lambda: _reach(stage, code, breaks))
        except NoVerdictError as error:
            outcome.problems.append(str(error))
            return outcome
        shown = {each.broken for each in reached}
        known = {each: each in shown for each in breaks}
        outcome.unreached += [self._described(each) for each in breaks if each not in shown]
        outcome.findings += self._findings(reached, known)
        return outcome

    def _note_unread(self, outcome: Outcome) -> None:
        """A pin that cannot be read leaves no verdict if the project needs it, or if all were asked for."""
        stage = self._stage
        for package, revision in stage.earlier.items():
            if isinstance(stage.shelf.attempt(revision), NoVerdictError):
                outcome.notes.append(f"{package} {revision.pin.label} cannot be read, so fewer breaks can be shown.")
        if not (unread := [package for package in self._pins if package not in stage.opened]):
            return
        from pincheck.engine.between.requirements import needed_by

        needed = needed_by(stage, stage.providing(self._part.code.imported))
        for package in unread:
            if package in needed or (self._is_deep and not self._pins[package].marker):
                outcome.problems.append(str(stage.shelf.attempt(stage.revisions[package])))
            else:
                outcome.notes.append(f"{package} cannot be read, so it was not checked against the other pins.")

    def _scan(self) -> list[Break]:
        from pincheck.engine.between.scan import scan

        stage = self._stage
        stage.read_all()
        pairs = [(caller, callee) for caller in stage.opened for callee in stage.callees(caller)]
        return scan(stage, list(filter(self._is_wanted, pairs)))

    def _is_wanted(self, pair: Pair) -> bool:
        stage, own = self._stage, self._trial.own
        first, second = (self._pins[package] for package in pair)
        if not (self._is_deep or stage.earlier.keys() & pair) or (own is not None and set(own).isdisjoint(pair)):
            return False
        if self._several.intersection(pair) and not _stand_together(first, second):
            return False
        if "range" not in (first.kind, second.kind):
            return True
        from pincheck.engine.between.requirements import allows

        return allows(stage, *pair) and allows(stage, *pair[::-1])

    def _described(self, broken: Break) -> Finding:
        caller, callee = (self._stage.shelf.exact(self._stage.revisions[p]) for p in (broken.caller, broken.callee))
        return dependency_broken.unreached(broken.finding, caller, callee)

    def _findings(self, reached: Sequence[Reached], known: Mapping[Break, bool]) -> Iterator[Finding]:
        """One for each cause, with the shortest path to it."""
        causes: dict[str, Reached] = {}
        for each in sorted(reached, key=lambda each: len(each.chain)):
            causes.setdefault(self._described(each.broken).message, each)
        ways: dict[Pair, list[str]] = {}
        for each in causes.values():
            pair, earlier = (each.broken.caller, each.broken.callee), self._stage.earlier
            moved = pair[0] if pair[0] in earlier and pair[1] not in earlier else pair[1]
            ways[pair] = ways.get(pair) or self._ways_out(pair, moved, known)
            pin = self._pins[moved]
            written = pin if pin.span else counterpart(pin, self._part.pins) or pin
            yield dependency_broken.check(self._described(each.broken), written, each.chain, ways[pair])

    def _ways_out(self, pair: Pair, moved: str, known: Mapping[Break, bool]) -> list[str]:
        """They rest on the index's listings, and age as those do."""
        key = ascii((self._stage.key, pair, [(each.cause, is_reached) for each, is_reached in known.items()]))
        if (stored := cache.load_recent("ways", key, limits.LISTING_SECONDS)) is not None:
            return msgspec.msgpack.decode(stored, type=list[str])
        from pincheck.engine.between.ways import ways_out

        ways, is_complete = ways_out(self._stage, self._part.code, pair, moved, known)
        if is_complete:
            cache.store_dated("ways", key, msgspec.msgpack.encode(ways))
        return ways


def _earlier(trial: Trial) -> Iterator[tuple[str, Revision]]:
    """The plan knows which commit holds the patches of an earlier pin."""
    for package, subject in trial.subjects.items():
        if before := subject.recent_move:
            planned = (each for each in trial.lineup.others.get(package, ()) if each.pin == before)
            yield package, next(planned, Revision(before))


def _stand_together(first: Pin, second: Pin) -> bool:
    """Pins under other extras or markers may never be installed side by side."""
    shares_extra = not (first.extras and second.extras) or not set(first.extras).isdisjoint(second.extras)
    return shares_extra and (not (first.marker and second.marker) or first.marker == second.marker)


def _reach(stage: Stage, code: Code, breaks: Sequence[Break]) -> list[Reached]:
    from pincheck.engine.between.paths import reach

    return reach(stage, code, breaks)
