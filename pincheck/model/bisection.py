"""How far a pin can move."""

from typing import Literal

from msgspec import Struct

from pincheck.model.finding import Finding

State = Literal["fits", "breaks", "no verdict"]


class Probe(Struct, frozen=True):
    """A revision that was checked."""

    place: int
    """Among all revisions, from 0 for the first."""
    revision: str
    subject: str
    state: State
    findings: tuple[Finding, ...] = ()
    problem: str = ""


class Bisection(Struct, frozen=True):
    package: str
    noun: str
    """`commit` or `release`."""
    probes: tuple[Probe, ...]
    """In order. The first fits, the last is the target, and two that differ have no revision between them."""
    touching: int
    """How many revisions touch the files in use."""

    @property
    def last_good(self) -> Probe:
        return next(probe for probe in reversed(self.probes) if probe.state == "fits")

    @property
    def first_bad(self) -> Probe | None:
        """The first break that is never taken back."""
        return next((p for p in self.probes if p.state == "breaks" and p.place > self.last_good.place), None)
