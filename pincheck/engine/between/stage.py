"""One set of revisions that are installed together, and which of them are looked at."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from typing import TypeVar

import msgspec

from pincheck import cache
from pincheck.api import stdlib
from pincheck.api.provider import Provider
from pincheck.engine.lineup import Lineup
from pincheck.engine.shelf import Opened, Revision, Shelf
from pincheck.sources.memory import MemoryTree

T = TypeVar("T")
Pair = tuple[str, str]
"""A caller and its callee."""

_FROM = re.compile(rb"from +(\w+)[\w.]* +import\b")
_IMPORT = re.compile(rb"import +([\w., ]+)$|import +([\w., ]+?) *[#;\r]", re.MULTILINE)
_TESTS = re.compile(r"/(?:tests?/|test_[^/]*$|conftest\.py$)")


class Stage:
    def __init__(self, shelf: Shelf, revisions: Mapping[str, Revision], earlier: Mapping[str, Revision]) -> None:
        self.shelf, self.revisions = shelf, revisions
        self.earlier = earlier
        """The packages that moved, as they were before."""
        self._imports: dict[Provider, dict[str, frozenset[str]]] = {}
        self._lineups: dict[Collection[str], Lineup] = {}

    def varied(self, package: str, revision: Revision) -> "Stage":
        other = Stage(self.shelf, {**self.revisions, package: revision}, self.earlier)
        other._imports = self._imports
        return other

    @cached_property
    def opened(self) -> dict[str, Opened]:
        self.shelf.attempt_all(self.revisions.values())
        found = {package: self.shelf.attempt(revision) for package, revision in self.revisions.items()}
        return {package: each for package, each in found.items() if isinstance(each, Opened)}

    @cached_property
    def key(self) -> str:
        """Equal only for equal sources."""
        self.shelf.attempt_all([*self.revisions.values(), *self.earlier.values()])
        held = [
            [(package, self.shelf.held(revision)) for package, revision in side.items()]
            for side in (self.revisions, self.earlier)
        ]
        return ascii((held, self.shelf.python))

    def kept(self, kind: str, key: str, shape: type[T], compute: Callable[[], T]) -> T:
        """An answer that holds for as long as the sources and the key do."""
        if (known := cache.load(kind, self.key + key)) is not None:
            return msgspec.msgpack.decode(known, type=shape)
        found = compute()
        cache.store(kind, self.key + key, msgspec.msgpack.encode(found))
        return found

    def roots(self, package: str) -> set[str]:
        """The names that it is imported by, or was before it moved."""
        found = (self.shelf.attempt(side[package]) for side in (self.revisions, self.earlier) if package in side)
        return {name for each in found if isinstance(each, Opened) for name in each.provider.roots} - stdlib.NAMES

    def providing(self, names: Collection[str]) -> list[str]:
        return [package for package in self.opened if not self.roots(package).isdisjoint(names)]

    def imports(self, package: str) -> dict[str, frozenset[str]]:
        """By file, the top-level names that it seems to import. The package's own tests are left out."""
        provider = self.opened[package].provider
        if provider not in self._imports:
            paths = [path for path in provider.python_paths if not _TESTS.search(path)]
            provider.tree.prefetch(paths)
            self._imports[provider] = {path: frozenset(_imported(provider.tree.read(path))) for path in paths}
        return self._imports[provider]

    def read_all(self) -> None:
        """Side by side, since large wheels are fetched in parts."""
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor() as pool:
            list(pool.map(self.imports, self.opened))

    def callees(self, package: str) -> list[str]:
        names = frozenset[str]().union(*self.imports(package).values())
        return [other for other in self.providing(names) if other != package]

    def lineup(self, project: Provider, undone: Collection[str] = ()) -> Lineup:
        """`undone` names the packages to take as they were before they moved."""
        revisions = {**self.revisions, **{package: self.earlier[package] for package in undone}}
        made = Lineup(self.shelf, project, revisions, {name for each in self.earlier for name in self.roots(each)})
        made.others = {package: [revision] for package, revision in self.earlier.items()}
        return made

    def alone(self, undone: tuple[str, ...] = ()) -> Lineup:
        """With no project, so that what is found holds for any."""
        if undone not in self._lineups:
            self._lineups[undone] = self.lineup(Provider("", MemoryTree({}), {}, is_project=True), undone)
        return self._lineups[undone]


def _imported(data: bytes) -> Iterator[str]:
    yield from (name.decode() for name in _FROM.findall(data))
    for names in _IMPORT.findall(data):
        yield from (name.decode() for name in re.findall(rb"(?:^|,) *(\w+)", b"".join(names)))
