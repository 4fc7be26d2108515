"""A rule as `pincheck rules` lists it."""

from msgspec import Struct

from pincheck.model.finding import Severity


class RuleStatus(Struct, frozen=True):
    file: str
    id: str
    packages: tuple[str, ...]
    severity: Severity
    message: str
    source: str
    faults: tuple[str, ...] | None
    """What is wrong with its examples. None if they were not run."""
