"""What one run found, and how far it could look."""

from msgspec import Struct

from pincheck.model.finding import Finding
from pincheck.model.pin import Pin
from pincheck.model.span import Span


class PinStatus(Struct, frozen=True):
    pin: Pin
    """Its address holds no credentials."""
    resolved: str = ""
    """The full hash or the version that was read."""
    origin: str = ""
    """Where the API came from: `git`, `wheel`, `sdist`, `folder` or `rules`. Empty if it was not read."""
    earlier: tuple[str, ...] = ()
    """The earlier revisions that calls were judged against, newest first."""
    moved_from: str = ""
    """The revision before a move that is not yet released."""
    other_changes: int | None = None
    """How many changes of that move do not touch the project, where they were counted."""
    passed_over: str = ""
    """Why it was not checked."""


class Unchecked(Struct, frozen=True, array_like=True):
    span: Span
    package: str
    symbol: str
    reason: str


class Report(Struct, frozen=True):
    findings: tuple[Finding, ...] = ()
    pins: tuple[PinStatus, ...] = ()
    checked: int = 0
    unchecked: tuple[Unchecked, ...] = ()
    unreached: tuple[Finding, ...] = ()
    """Breaks between pinned packages that the project does not reach."""
    notes: tuple[str, ...] = ()
    """How far the run looked, such as that there is no history outside git."""
    problems: tuple[str, ...] = ()
    """Why there is no verdict. Any means exit 2."""
