"""What differs at each step back through a trial's earlier pins, so that a statement is surveyed only where it can."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from pincheck.api.provider import Provider
from pincheck.engine.shelf import Opened, Revision, Shelf
from pincheck.flow.bits import step_bits
from pincheck.sources.kinds import PYTHON


class Steps:
    """Step 1 leads from today's lineup to the first contrast. Each answer is a mask of steps for the ledger."""

    def __init__(self, shelf: Shelf, chain: Sequence[Mapping[str, Revision]]) -> None:
        self._shelf, self._chain = shelf, chain
        self._files: dict[tuple[str, str], int] = {}
        self._moves: dict[str, list[tuple[int, Provider, Provider]]] = {}
        self._reshaped: dict[str, int] = {}

    def of_file(self, package: str, path: str) -> int:
        """Where its content may differ."""
        if (package, path) not in self._files:
            found = self.reshaping(package)
            for step, one, other in self._moves[package]:
                if not (
                    path in one.tree.paths()
                    and path in other.tree.paths()
                    and one.tree.digest(path) == other.tree.digest(path)
                ):
                    found |= step
            self._files[package, path] = found
        return self._files[package, path]

    def reshaping(self, package: str) -> int:
        """Where a module of the package comes or goes."""
        if package not in self._reshaped:
            self._moves[package], self._reshaped[package] = [], 0
            for step, revisions in self._revisions.get(package, ()):
                one, other = map(self._shelf.attempt, revisions)
                if isinstance(one, Opened) and isinstance(other, Opened) and _are_alike(one, other):
                    self._moves[package].append((step, one.provider, other.provider))
                else:
                    self._reshaped[package] |= step
        return self._reshaped[package]

    def of_package(self, package: str) -> int:
        """For what is not read from a Python file: its version, or a compiled module."""
        return sum({step for step, _ in self._revisions.get(package, ())})

    @cached_property
    def _revisions(self) -> dict[str, list[tuple[int, tuple[Revision, Revision]]]]:
        found: dict[str, list[tuple[int, tuple[Revision, Revision]]]] = {}
        for number, (later, earlier) in enumerate(pairwise(self._chain), 1):
            for package in (package for package in later if later[package] != earlier[package]):
                found.setdefault(package, []).append((step_bits(number, number), (later[package], earlier[package])))
        return found


def _are_alike(one: Opened, other: Opened) -> bool:
    is_source = one.origin == other.origin != "rules" and one.provider.roots == other.provider.roots
    return is_source and _modules(one.provider) == _modules(other.provider)


def _modules(provider: Provider) -> tuple[frozenset[str], ...]:
    inside = tuple(f"{place}/" for places in provider.roots.values() for place in places)
    groups = (path for path in provider.tree.paths() if path.endswith(PYTHON)), provider.binaries, provider.folders
    return tuple(frozenset(path for path in paths if path.startswith(inside)) for paths in groups)
