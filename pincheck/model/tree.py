"""A set of files: a git commit, a wheel, an sdist or a folder."""

from collections.abc import Collection, Iterable
from typing import Protocol


class Tree(Protocol):
    """Paths are relative, with `/`. A failure to read is a `NoVerdictError`."""

    @property
    def key(self) -> str | None:
        """Names the content for good, so that answers may be cached under it. None if it can change."""

    def paths(self) -> Collection[str]:
        """Every regular file. Testing membership is quick."""

    def read(self, path: str) -> bytes: ...

    def digest(self, path: str) -> str:
        """Equal only for equal content. It downloads nothing."""

    def prefetch(self, paths: Iterable[str]) -> None:
        """Bring these files in one batch, because they are about to be read."""

    def submodules(self) -> dict[str, str]:
        """The commit of each git submodule, by its path."""
