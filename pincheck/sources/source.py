"""What a pin stands for, once it has been found."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from pincheck.model.pin import Pin
from pincheck.model.tree import Tree

Origin = Literal["git", "wheel", "sdist", "folder"]


def _no_sdist() -> None:
    return None


class Source(Struct, frozen=True, eq=False):
    pin: Pin
    revision: str
    """The full hash, or the version."""
    version: str
    """From the metadata. Empty if only a build would tell."""
    name: str
    """The distribution's own name, not normalised. Empty if it gives none."""
    origin: Origin
    tree: Tree
    """Rooted at the pin's subdirectory."""
    roots: dict[str, tuple[str, ...]]
    """By top-level import name: the package's folders, or the module's files."""
    sdist: Callable[[], Tree | None] = _no_sdist
    """Finds the same release's sdist, if it has one."""
