"""Every revision that one run reads, opened once."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Literal

from msgspec import Struct
from msgspec.structs import replace

from pincheck import cache
from pincheck.api.provider import Provider
from pincheck.model.errors import NoVerdictError
from pincheck.model.memo import Memo
from pincheck.model.pin import Pin
from pincheck.model.tree import Tree
from pincheck.rules.book import Rulebook
from pincheck.sources.kinds import SOURCE
from pincheck.sources.store import Source, Store

if TYPE_CHECKING:
    from pincheck.model.definition import Declarations
    from pincheck.rules.schema import Known

End = Literal["newest", "floor"]
_THREADS = 16


class Revision(Struct, frozen=True, array_like=True):
    """A pin, and for a range, which of its ends."""

    pin: Pin
    end: End = "newest"
    commit: str = ""
    """The project's commit that holds the pin's patches. Empty for the working files."""


class Opened(Struct, frozen=True, eq=False):
    provider: Provider
    resolved: str
    origin: str
    known: "Known | None" = None
    """The table of a rule file that stands in for the source."""

    @property
    def is_recorded(self) -> bool:
        """Whether that is a snapshot's."""
        return bool(self.known and self.known.pins)


class Shelf:
    def __init__(
        self, store: Store, tree_at: Callable[[str], Tree], python: str, rules: Rulebook, offline: bool
    ) -> None:
        self.store, self.python, self.tree_at = store, python, tree_at
        self.rules, self.offline, self.memo = rules, offline, Memo()
        self.prefers_snapshot = False
        """So that an offline gate does not depend on how much of a source the cache holds."""
        self.asked: dict[Revision, Opened | NoVerdictError] = {}

    def open(self, revision: Revision) -> Opened:
        if isinstance(found := self.attempt(revision), NoVerdictError):
            raise found
        return found

    def attempt(self, revision: Revision) -> Opened | NoVerdictError:
        if revision not in self.asked and self.prefers_snapshot and self.rules.knows(revision.pin.package):
            from pincheck.engine.known import known_for

            if (opened := known_for(self, revision)) and opened.is_recorded:
                self.asked[revision] = opened
        if revision not in self.asked:
            try:
                pin = self.exact(revision)
                self.asked[revision] = self.memo.get(
                    (pin.identity, pin.patches, revision.commit), lambda: self._open(pin, revision.commit)
                )
            except NoVerdictError as error:
                self.asked[revision] = self._known(revision, error)
        return self.asked[revision]

    def _known(self, revision: Revision, error: NoVerdictError) -> Opened | NoVerdictError:
        if not self.rules.knows(revision.pin.package):
            return error
        from pincheck.engine.known import stand_in

        return stand_in(self, revision, error)

    def held(self, revision: Revision) -> str:
        """Equal only for equal content. Empty if it cannot be read."""
        opened = self.attempt(revision)
        if isinstance(opened, NoVerdictError):
            return ""
        tree = opened.provider.tree
        content = tree.key or [(path, tree.digest(path)) for path in sorted(tree.paths()) if path.endswith(SOURCE)]
        return cache.digest(ascii((opened.origin, content)).encode())

    def attempt_all(self, revisions: Iterable[Revision]) -> None:
        wanted = [revision for revision in dict.fromkeys(revisions) if revision not in self.asked]
        if len(wanted) > 1:
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(_THREADS) as pool:
                list(pool.map(self.attempt, wanted))

    def exact(self, revision: Revision) -> Pin:
        pin = revision.pin
        if pin.kind != "range":
            return pin
        from pincheck.pins.ranges import ends

        found = ends(pin, self.store.releases(pin.package, pin.index, pin.extra_indexes, pin.find_links), self.python)
        return replace(found[0 if revision.end == "floor" else -1], hashes=())

    def _open(self, pin: Pin, commit: str) -> Opened:
        source = self.store.open(pin, self.tree_at(commit))
        is_built = source.origin == "wheel"
        roots = source.roots
        if not is_built:
            from pincheck.bindings.find import top_level_modules

            roots = dict.fromkeys(top_level_modules(source.tree), ()) | roots
        libraries = self.rules.libraries_of(pin.package)
        provider = Provider(
            pin.package,
            source.tree,
            roots | dict.fromkeys(libraries, ()),
            version=source.version,
            is_built=is_built,
            compiled=lambda name: (
                _library(source, name, libraries[name]) if name in libraries else _compiled(source, name)
            ),
        )
        return Opened(provider, source.revision, source.origin)


def _library(source: Source, name: str, headers: Iterable[str]) -> "Declarations":
    from pincheck.bindings.headers import read_headers
    from pincheck.rules.applicability import matching

    return read_headers(source.tree, matching(source.tree, headers), name)


def _compiled(source: Source, name: str) -> "Declarations | None":
    from pincheck.bindings.find import compiled_module

    tree = source.sdist() if source.origin == "wheel" else source.tree
    return None if tree is None else compiled_module(tree, name)
