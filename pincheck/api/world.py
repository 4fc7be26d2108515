"""Which file an import reaches, with one revision of each pinned package."""

from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from pincheck.api import stdlib
from pincheck.api.provider import Provider

Place = tuple[Provider, str]
"""A module's path without its suffix."""


class Location(Struct, frozen=True):
    name: str
    provider: Provider
    base: str
    source: str = ""
    stub: str = ""
    folders: tuple[Place, ...] = ()
    is_binary: bool = False

    @property
    def is_namespace(self) -> bool:
        return bool(self.folders) and not (self.source or self.stub or self.is_binary)


class Packages(Protocol):
    def owners(self, name: str) -> Sequence[Provider]:
        """The pinned packages that provide a top-level name."""

    def has_library(self, name: str) -> bool:
        """Whether a rule gives a C library to a pinned package. It is then a top-level name."""

    def relatives(self, package: str) -> Sequence[Provider]:
        """A package, and those that are named after it, as its plugins are."""

    def version_of(self, package: str) -> str:
        """Empty if it is not pinned to a release."""


class World:
    def __init__(self, project: Provider, packages: Packages, python: str) -> None:
        self.project, self.packages = project, packages
        self.python = tuple(int(part) for part in python.split(".")[:2])

    def top(self, name: str) -> Location | None:
        """A module of the project or of a pinned package. The project's comes first, as on `sys.path`."""
        own = _locate(name, _places(self.project, name))
        if (own and not own.is_namespace) or name in stdlib.NAMES:
            return own if own and not own.is_namespace else None
        owners = self.packages.owners(name)
        found = _locate(name, [place for provider in (*owners, self.project) for place in _places(provider, name)])
        return found or (Location(name, owners[0], name) if owners else None)

    def standard(self, name: str) -> Location | None:
        return _locate(name, _places(stdlib.provider(), name))

    def child(self, parent: Location, name: str) -> Location | None:
        return _locate(f"{parent.name}.{name}".lstrip("."), [(p, _join(folder, name)) for p, folder in parent.folders])

    def beside(self, path: str, name: str) -> Location | None:
        """A module of the project that a script or a test reaches because its own folder is on `sys.path`."""
        folder = self._search_folder(path)
        found = _locate(name, [(self.project, _join(folder, name))]) if folder else None
        return found if found and not found.is_namespace and found.source != path else None

    def of_file(self, path: str) -> Location:
        base = path.rpartition(".")[0].removesuffix("__init__").removesuffix("/")
        folders = ((self.project, base),) if path.endswith("__init__.py") else ()
        stub = f"{path}i" if f"{path}i" in self.project.tree.paths() else ""
        return Location(self._name(base, path), self.project, base, path, stub, folders)

    def of_folder(self, folder: str) -> Location:
        name = self._name(folder, _join(folder, "__init__.py"))
        return _locate(name, [(self.project, folder)]) or Location(
            name, self.project, folder, folders=((self.project, folder),)
        )

    def _name(self, base: str, path: str) -> str:
        return base[len(self._search_folder(path)) :].strip("/").replace("/", ".")

    def _search_folder(self, path: str) -> str:
        folder, paths = path.rpartition("/")[0], self.project.tree.paths()
        while folder and f"{folder}/__init__.py" in paths:
            folder = folder.rpartition("/")[0]
        return folder


def _join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def _places(provider: Provider, name: str) -> list[Place]:
    bases = (path if path in provider.folders else _without_suffix(path) for path in provider.roots.get(name, ()))
    return [(provider, base) for base in dict.fromkeys(bases)]


def _without_suffix(path: str) -> str:
    folder, _, name = path.rpartition("/")
    return _join(folder, name.partition(".")[0])


def _locate(name: str, places: Sequence[Place]) -> Location | None:
    folders = tuple((provider, base) for provider, base in places if base in provider.folders)
    found = []
    for provider, base in places:
        paths = provider.tree.paths()
        for stem, inside in ((_join(base, "__init__"), folders), (base, ())):
            source, stub = (stem + suffix if stem + suffix in paths else "" for suffix in (".py", ".pyi"))
            is_binary = not source and stem in provider.binaries
            if source or stub or is_binary:
                found.append(Location(name, provider, base, source, stub, inside, is_binary))
                break
    if found:
        return min(found, key=lambda location: not (location.source or location.is_binary))
    return Location(name, folders[0][0], folders[0][1], folders=folders) if folders else None
