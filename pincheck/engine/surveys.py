"""The uses of one statement at each revision. A survey serves earlier pins too, while all that it read is the same."""

from collections.abc import Collection, Sequence

from pincheck.checks import _evidence as evidence
from pincheck.engine.lineup import Lineup
from pincheck.engine.plan import Contrast, Trial
from pincheck.flow.bits import import_bits, step_bits
from pincheck.flow.memo import LEDGER
from pincheck.flow.session import Session
from pincheck.python.nodes import Statement
from pincheck.uses.survey import survey
from pincheck.uses.use import Key, Use


class Surveys:
    def __init__(self, path: str, statement: Statement) -> None:
        self._path, self._statement = path, statement
        self._uses: dict[Session, dict[Key, Use]] = {}
        self._is_contained: dict[Session, bool] = {}

    def at(self, session: Session, around: Sequence[int] | None = None) -> dict[Key, Use]:
        if session not in self._uses:
            scope = session.module(session.world.of_file(self._path)).source
            assert scope is not None
            self._uses[session] = survey(scope, self._statement, around)
        return self._uses[session]

    def contrasted(self, trial: Trial) -> list[tuple[Contrast, dict[Key, Use]]]:
        """The uses in each contrast that can bear on those of the trial's own lineup."""
        found, latest, reached = [], trial.lineup.session, 0
        uses = [(use, evidence.packages_of(use)) for use in self.at(latest).values()]
        involved = {package for _, packages in uses for package in packages}
        unclear = {use for use, _ in uses if use.unchecked or evidence.is_missing(use)}
        compared = trial.lineup.others.keys()
        around = sorted(use.node.start for use, packages in uses if use in unclear or not compared.isdisjoint(packages))
        for step, contrast in enumerate(trial.contrasts, 1):
            if not involved.isdisjoint(contrast.changed) or (unclear and is_imported(trial.lineup, contrast.changed)):
                is_earlier = bool(contrast.lineup.earlier)  # The other end of a range is also a trial, which needs all.
                if not (is_earlier and self._serves(latest, step_bits(reached + 1, step))):
                    latest = contrast.lineup.session
                found.append((contrast, self.at(latest, around if is_earlier else None)))
                reached = step
        return found

    def _serves(self, session: Session, steps: int) -> bool:
        if not LEDGER.mask & steps and session not in self._is_contained:
            self._is_contained[session] = all(map(evidence.rehearse, self.at(session).values()))
        return not LEDGER.mask & steps and self._is_contained[session]

    def release(self) -> None:
        for frame in {use.frame for uses in self._uses.values() for use in uses.values()}:
            frame.release()


def is_imported(lineup: Lineup, packages: Collection[str]) -> bool:
    """Whether evaluating the statement imported any of these packages."""
    opened = (lineup.opened(package) for package in packages)
    names = (name for each in opened if each for name in (*each.provider.roots, *lineup.adopted))
    return any(LEDGER.mask & import_bits(name) == import_bits(name) for name in names)
