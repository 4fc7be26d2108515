"""The uses of one statement at each revision. A survey serves earlier pins too, while all that it read is the same."""

from collections.abc import Callable

from pincheck.checks import _evidence as evidence
from pincheck.engine.plan import Contrast, Trial
from pincheck.flow.bits import step_bits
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

    def at(self, session: Session) -> dict[Key, Use]:
        if session not in self._uses:
            scope = session.module(session.world.of_file(self._path)).source
            assert scope is not None
            self._uses[session] = survey(scope, self._statement)
        return self._uses[session]

    def contrasted(self, trial: Trial, is_wanted: Callable[[Contrast], bool]) -> list[tuple[Contrast, dict[Key, Use]]]:
        found, latest, reached = [], trial.lineup.session, 0
        for step, contrast in enumerate(trial.contrasts, 1):
            if is_wanted(contrast):
                if not (contrast.lineup.earlier and self._serves(latest, step_bits(reached + 1, step))):
                    latest = contrast.lineup.session
                found.append((contrast, self.at(latest)))
                reached = step
        return found

    def _serves(self, session: Session, steps: int) -> bool:
        if not LEDGER.mask & steps and session not in self._is_contained:
            self._is_contained[session] = all(map(evidence.rehearse, self.at(session).values()))
        return not LEDGER.mask & steps and self._is_contained[session]

    def release(self) -> None:
        for frame in {use.frame for uses in self._uses.values() for use in uses.values()}:
            frame.release()
