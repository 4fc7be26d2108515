"""How an API differs between two revisions."""

from typing import Literal

from msgspec import Struct

from pincheck.model.span import Span

How = Literal["moved", "swallowed", "default", "removed", "refused", "required", "added"]
EFFECTS: dict[How, str] = {
    "moved": "silent",
    "swallowed": "silent",
    "default": "silent",
    "removed": "raises",
    "refused": "raises",
    "required": "raises",
    "added": "harmless",
}
"""What becomes of a call that a change touches, gravest first."""


class Change(Struct, frozen=True):
    names: tuple[str, ...]
    """Each name by which the definition is known, shortest first."""
    how: How
    message: str
    was: str = ""
    now: str = ""
    positions: tuple[int, ...] = ()
    keywords: tuple[str, ...] = ()
    """With `positions`, the arguments that it is about."""
    files: tuple[str, ...] = ()
    """Those that define it, at either revision."""
    places: tuple[Span, ...] = ()
    """The project's uses that it touches."""
    commit: str = ""
    subject: str = ""


class Comparison(Struct, frozen=True):
    package: str
    old: str
    new: str
    changes: tuple[Change, ...]
    others: int | None = None
    """How many changes are left out because they do not touch the project. None if none was left out for that."""
