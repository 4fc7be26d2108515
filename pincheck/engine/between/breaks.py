"""A use in one pinned package that another refuses, and how the project comes to it. The cache keeps these."""

from msgspec import Struct

from pincheck.checks.dependency_broken import Link
from pincheck.model.finding import Finding


class Break(Struct, frozen=True, array_like=True):
    caller: str
    callee: str
    finding: Finding
    """As the check of that use gives it, in the caller's file."""
    site: tuple[str, int, int]
    """The key of the use."""
    exception: str
    was_sound: bool
    """Whether the same use was sound before the callee moved."""
    shim: tuple[str, str] | None = None
    """A search that finds code which assigns the missing name."""

    @property
    def cause(self) -> tuple[str, str, str]:
        """Likely to be the same in other releases of either package."""
        return self.finding.span.path, self.finding.scope, self.finding.message


class Reached(Struct, frozen=True, array_like=True):
    broken: Break
    chain: tuple[Link, ...]
    """From the project's line to the last one before the use."""
