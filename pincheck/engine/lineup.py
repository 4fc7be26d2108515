"""One revision of each pinned package, and which of them provides an import."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from pincheck.api.provider import Provider
from pincheck.engine.shelf import Opened, Revision, Shelf
from pincheck.engine.steps import Steps
from pincheck.flow.bits import ANY_PIN, import_bits
from pincheck.flow.memo import LEDGER
from pincheck.model.errors import NoVerdictError
from pincheck.settings.names import normalised

if TYPE_CHECKING:
    from pincheck.flow.session import Session


class Lineup:
    def __init__(
        self, shelf: Shelf, project: Provider, revisions: Mapping[str, Revision], imported: Collection[str] = ()
    ) -> None:
        self.shelf, self.project, self.revisions = shelf, project, revisions
        self.imported = imported
        """The top-level names that the project imports and does not define."""
        self.others: Mapping[str, Sequence[Revision]] = {}
        """The other revisions of each package that this one is compared with."""
        self.earlier: Collection[str] = ()
        """The packages that are at an earlier pin here."""
        self.steps: Steps | None = None
        """What differs between it and the other lineups of its trial."""
        self.problems: dict[str, str] = {}
        self.adopted: list[str] = []
        """The imports that only another revision of their package provides."""
        self._owners: dict[str, list[Provider]] = {}

    @cached_property
    def session(self) -> "Session":
        from pincheck.engine.watched import WatchedWorld
        from pincheck.flow.session import Session

        return Session(WatchedWorld(self.project, self, self.shelf.python), frozenset(self.others), self.steps)

    def opened(self, package: str) -> Opened | None:
        """Only if something has asked for it."""
        found = self.shelf.asked.get(self.revisions[package])
        return found if isinstance(found, Opened) else None

    def named_like(self, name: str) -> list[str]:
        word = name.replace("_", "").lower()
        like = [
            package for package, plain in self._plain if word and (word in plain or (len(plain) > 3 and plain in word))
        ]
        return sorted(like, key=lambda package: package.replace("-", "") != word)

    @cached_property
    def _plain(self) -> list[tuple[str, str]]:
        return [(package, package.replace("-", "")) for package in self.revisions]

    def likely(self) -> list[Revision]:
        """The pins that are named like an import."""
        return [self.revisions[p] for name in sorted(self.imported) for p in self.named_like(name)[:1]]

    def prepare(self) -> None:
        """Open what the project imports, side by side. An import that no pin is named like may be in any."""
        is_clear = all(self.named_like(name) or self.has_library(name) for name in self.imported)
        self.shelf.attempt_all([*self.likely(), *(() if is_clear else self.revisions.values())])
        for name in sorted(self.imported):
            self.owners(name)

    def owners(self, name: str) -> Sequence[Provider]:
        if name not in self._owners:
            self._owners[name] = self._find(name)
        return self._owners[name]

    @cached_property
    def _libraries(self) -> dict[str, str]:
        return {name: package for package in self.revisions for name in self.shelf.rules.libraries_of(package)}

    def has_library(self, name: str) -> bool:
        return name in self._libraries

    def _find(self, name: str) -> list[Provider]:
        if owner := self._libraries.get(name):
            if isinstance(failure := self.shelf.attempt(self.revisions[owner]), NoVerdictError):
                self.problems[owner] = self._problem(owner, failure)
            return self._providing(name, [owner])
        like = self.named_like(name)
        for packages in (like[:1], like, self.revisions):
            found = self._providing(name, packages)
            if found and all(provider.is_whole(name) for provider in found):
                return found
        for package in self.others if name in self.imported and not found else ():
            others = (self.shelf.attempt(other) for other in self.others[package][: None if package in like else 1])
            if (own := self.opened(package)) and any(
                isinstance(o, Opened) and name in o.provider.roots for o in others
            ):
                self.adopted.append(name)
                return [own.provider]
        for package in (
            self.revisions if name in self.imported and not found else (p for p in like if p == normalised(name))
        ):
            if isinstance(error := self.shelf.attempt(self.revisions[package]), NoVerdictError):
                self.problems[package] = self._problem(package, error)
        return found

    def _providing(self, name: str, packages: Iterable[str]) -> list[Provider]:
        revisions = [self.revisions[package] for package in packages]
        self.shelf.attempt_all(revisions)
        found = map(self.shelf.attempt, revisions)
        return [each.provider for each in found if isinstance(each, Opened) and name in each.provider.roots]

    def _problem(self, package: str, error: NoVerdictError) -> str:
        if package not in self.earlier:
            return str(error)
        return (
            f"an earlier pin cannot be read, so calls cannot be judged against it: {error} "
            f"If the calls are right for today's pin, run `pincheck accept {package}`."
        )

    def relatives(self, package: str) -> Sequence[Provider]:
        LEDGER.mask |= import_bits(ANY_PIN)
        found = (self.shelf.attempt(revision) for name, revision in self.revisions.items() if package in name)
        return [each.provider for each in found if isinstance(each, Opened)]

    def version_of(self, package: str) -> str:
        LEDGER.mask |= import_bits(ANY_PIN)
        revision = self.revisions.get(normalised(package))
        found = self.shelf.attempt(revision) if revision and revision.pin.kind in ("version", "range") else None
        return found.provider.version if isinstance(found, Opened) else ""
