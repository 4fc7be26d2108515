"""A folder whose code is checked against one set of pins."""

from collections.abc import Sequence

from msgspec import Struct

from pincheck.model.pin import Pin


class Conflict(Struct, frozen=True):
    """A lock that is out of step with its manifest."""

    declared: Pin
    lock: str
    """The lock's path."""
    locked: Pin | None = None
    """None if the lock lacks the package."""


class Project(Struct, frozen=True):
    root: str
    """A folder, or empty for the tree's root."""
    name: str = ""
    pins: tuple[Pin, ...] = ()
    """The pins in force. Several of one package are alternatives. A path is relative to the tree's root."""
    declared: tuple[Pin, ...] = ()
    """The manifests' own ranges, where a lock or an exact pin refined them."""
    written: tuple[Pin, ...] = ()
    """Every git and archive pin as its manifest writes it, before any lock refines it or equal pins merge."""
    files: tuple[str, ...] = ()
    """Every path that was read, or whose creation would matter."""
    conflicts: tuple[Conflict, ...] = ()
    problems: tuple[str, ...] = ()
    """Pins that cannot be understood, each with its file and line."""
    notes: tuple[str, ...] = ()
    """Places that may hold more pins, but that only running or fetching something would tell."""


def project_of(path: str, projects: Sequence[Project]) -> Project:
    """The deepest project that holds a file. One of them is always the tree's root."""
    holders = (project for project in projects if not project.root or path.startswith(project.root + "/"))
    return max(holders, key=lambda project: len(project.root))
