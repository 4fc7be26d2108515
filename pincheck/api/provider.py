"""Something that provides modules: the project, a pinned revision of a package, or the standard library."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from pincheck.model.tree import Tree

if TYPE_CHECKING:
    from pincheck.model.definition import Declarations
    from pincheck.python.file import PythonFile


_BEFORE_NO_CALL = re.compile(rb"(?:def |class |\w)\Z")


def called_names(data: bytes) -> set[bytes]:
    # Searching backwards lets the pattern start with a literal, which is many times faster.
    return {name[::-1] for name in set(re.findall(rb"\((\w+)", data[::-1]))}


class Provider:
    def __init__(
        self,
        package: str,
        tree: Tree,
        roots: Mapping[str, tuple[str, ...]],
        *,
        version: str = "",
        is_built: bool = True,
        is_project: bool = False,
        compiled: "Callable[[str], Declarations | None]" = lambda _: None,
    ) -> None:
        self.package = package
        """Empty for the project and the standard library."""
        self.tree = tree
        self.roots = roots
        self.version = version
        self.is_built = is_built
        """Whether the tree holds the files that a build generates."""
        self.is_project = is_project
        self.compiled = compiled
        self._files: dict[str, PythonFile] = {}
        self._calls: dict[str, dict[str, list[int]]] = {}
        self._searches: dict[tuple[str, str], list[str]] = {}
        self._firsts: dict[tuple[str, str, str | None], str] = {}

    def file(self, path: str) -> "PythonFile":
        if path not in self._files:
            from pincheck.python.file import PythonFile

            self._files[path] = PythonFile(path, self.tree.read(path), is_skimmed=not self.is_project)
        return self._files[path]

    def counts(self) -> dict[str, dict[bytes, int]]:
        """By path, each pattern that has been counted in a file, with its count."""
        return {path: file.counts for path, file in self._files.items() if file.counts}

    @cached_property
    def folders(self) -> frozenset[str]:
        found: set[str] = set()
        for folder in {path.rpartition("/")[0] for path in self.tree.paths()}:
            while folder and folder not in found:
                found.add(folder)
                folder = folder.rpartition("/")[0]
        return frozenset(found)

    @cached_property
    def binaries(self) -> frozenset[str]:
        """The paths of compiled modules, without their tags and suffixes."""
        names = (path.rpartition("/") for path in self.tree.paths() if path.endswith((".so", ".pyd")))
        return frozenset(folder + slash + name.partition(".")[0] for folder, slash, name in names)

    @cached_property
    def python_paths(self) -> list[str]:
        """The source files that can be imported, less a package's own tests. For the project, all of them."""
        places = tuple(place for places in self.roots.values() for place in places)
        inside = tuple(f"{place}/" for place in places)
        paths = (path for path in self.tree.paths() if path.endswith(".py"))
        if self.is_project:
            return sorted(paths)
        return sorted(path for path in paths if (path.startswith(inside) or path in places) and "/tests/" not in path)

    def is_whole(self, name: str) -> bool:
        """False for a namespace package, which other distributions add to."""
        return any(
            place not in self.folders or f"{place}/__init__.py" in self.tree.paths()
            for place in self.roots[name] or ("",)
        )

    def module_of(self, path: str) -> str:
        """The dotted name of one of `python_paths`."""
        stem = path.removesuffix(".py").removesuffix("/__init__")
        places = ((name, place.removesuffix(".py")) for name, each in self.roots.items() for place in each)
        return next(
            (
                name + stem[len(place) :].replace("/", ".")
                for name, place in places
                if f"{stem}/".startswith(f"{place}/")
            ),
            stem,
        )

    def calls_of(self, name: str, most: int) -> dict[str, list[int]]:
        """By path, the offsets at which the text seems to call a name. Empty if there are more than `most`."""
        if name not in self._calls:
            paths, found = self._callers.get(name.encode(), ()), {}
            for path in paths if len(paths) <= most else ():
                data = self.file(path).data
                starts = (match.start() for match in re.finditer(re.escape(f"{name}(".encode()), data))
                found[path] = [at for at in starts if not _BEFORE_NO_CALL.search(data, max(at - 6, 0), at)]
            self._calls[name] = found if sum(map(len, found.values())) <= most else {}
        return self._calls[name]

    @cached_property
    def _callers(self) -> dict[bytes, list[str]]:
        found: dict[bytes, list[str]] = {}
        for path, data in self._texts.items():
            for name in called_names(data):
                found.setdefault(name, []).append(path)
        return found

    def search(self, word: str, pattern: str) -> list[str]:
        """The source files that match a pattern. Only those that hold the word are tried."""
        if (word, pattern) not in self._searches:
            self._searches[word, pattern] = list(self._matching(word, pattern, None))
        return self._searches[word, pattern]

    def first_match(self, word: str, pattern: str, folder: str | None = None) -> str:
        """One file that `search` would give, or nothing. With a folder, only the files directly in it count."""
        if (word, pattern, folder) not in self._firsts:
            self._firsts[word, pattern, folder] = next(self._matching(word, pattern, folder), "")
        return self._firsts[word, pattern, folder]

    def _matching(self, word: str, pattern: str, folder: str | None) -> Iterator[str]:
        needle = word.encode()
        for path, data in self._texts.items():
            is_candidate = (folder is None or path.rpartition("/")[0] == folder) and needle in data
            if is_candidate and re.search(pattern.encode(), data, re.MULTILINE):
                yield path

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        self.tree.prefetch(self.python_paths)
        texts = {path: self.tree.read(path) for path in self.python_paths}
        # Only a file with a byte order mark or other line ends differs from its text.
        return {p: self.file(p).data if data[:1] > b"\x7f" or b"\r" in data else data for p, data in texts.items()}
