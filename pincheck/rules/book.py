"""The rule files of one run: the shipped ones and the project's. Only those of a package in use are parsed."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from pincheck import cache
from pincheck.model import limits
from pincheck.model.errors import NoVerdictError
from pincheck.model.memo import Memo
from pincheck.model.shipped import shipped_rules
from pincheck.settings.names import normalised
from pincheck.settings.reading import mistake

if TYPE_CHECKING:
    from pincheck.rules.schema import RuleFile

SNAPSHOT = "pincheck-snapshot.toml"
SHIPPED = "shipped:"


class _Index(Struct, frozen=True, array_like=True):
    files: dict[str, list[str]] = {}
    """By package."""
    ruled: set[str] = set()
    """The packages that have more than known signatures."""
    libraries: dict[str, dict[str, tuple[str, ...]]] = {}
    """By package, the headers of each of its C libraries."""


class Rulebook:
    def __init__(self, texts: Mapping[str, bytes]) -> None:
        self.texts = texts
        """By the name that reports give the file."""
        self._files = Memo()

    @cached_property
    def key(self) -> str:
        """Equal only for equal rules."""
        return cache.digest(msgspec.msgpack.encode(list(self.texts.values())) + ascii(list(self.texts)).encode())

    @cached_property
    def _index(self) -> _Index:
        if stored := cache.load("rules", self.key):
            return msgspec.msgpack.decode(stored, type=_Index)
        from pincheck.rules.schema import each

        index = _Index()
        for name in self.texts:
            file = self.file(name)
            for package in {*each(file.package), *(known.package for known in file.known)} - {""}:
                index.files.setdefault(normalised(package), []).append(name)
            for package in each(file.package) if file.rule or file.library else ():
                index.ruled.add(normalised(package))
                libraries = index.libraries.setdefault(normalised(package), {})
                libraries |= {library.name: each(library.headers) for library in file.library}
        cache.store("rules", self.key, msgspec.msgpack.encode(index))
        return index

    def checked(self) -> "Rulebook":
        """Raises if a file has a mistake."""
        self._index  # noqa: B018 - making it reads every file
        return self

    def file(self, name: str) -> "RuleFile":
        from pincheck.rules.reading import read_rules

        with self._files.lock():  # Sources are opened side by side, and the parser serves one thread.
            return self._files.get(
                name, lambda: read_rules(name, self.texts[name], is_trusted=self.texts[name] in _shipped().values())
            )

    def covers(self, package: str) -> bool:
        return package in self._index.ruled

    def knows(self, package: str) -> bool:
        return package in self._index.files

    def files_of(self, package: str) -> dict[str, "RuleFile"]:
        return {name: self.file(name) for name in self._index.files.get(package, ())}

    def libraries_of(self, package: str) -> Mapping[str, tuple[str, ...]]:
        return self._index.libraries.get(package, {})


def load_rules(root: Path, paths: Sequence[str], *, snapshot: bool = True) -> Rulebook:
    """`paths` are the files and folders that the project's settings name."""
    own = [file for path in paths for file in _files_at(root, path) if file != root / SNAPSHOT]
    own += [root / SNAPSHOT] * (snapshot and (root / SNAPSHOT).is_file())
    texts = {file.relative_to(root).as_posix(): _read(file, root) for file in own}
    return Rulebook(texts | _shipped()).checked()


@lru_cache(maxsize=1)
def _shipped() -> dict[str, bytes]:
    return {SHIPPED + file.name: file.read_bytes() for file in sorted(shipped_rules().glob("*.toml"))}


def _files_at(root: Path, written: str) -> Iterator[Path]:
    # Windows rules know both separators, drives and roots, so they serve every system.
    parts = PureWindowsPath(written)
    path = root.joinpath(*parts.parts)
    if parts.anchor or ".." in parts.parts:
        raise mistake(f"`rules`: {written} leaves the project. Give a path inside it.")
    files = sorted(path.glob("*.toml")) if path.is_dir() else [path] * path.exists()
    if not files:
        raise mistake(f"`rules`: there is no rule file at {written}. Name a TOML file, or a folder that holds some.")
    yield from files


def _read(file: Path, root: Path) -> bytes:
    name = file.relative_to(root).as_posix()
    if not (file.is_file() and file.resolve().is_relative_to(root.resolve())):
        raise NoVerdictError(f"{name} is not a file inside the project. Put the rules themselves there.")
    try:
        limits.check_size(name, file.stat().st_size, limits.FILE_SIZE)
        return file.read_bytes()
    except OSError as error:
        raise NoVerdictError(f"{name}: {error.strerror}. Make the file readable.") from None
