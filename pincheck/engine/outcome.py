"""What checking some code gave, before history is consulted. This is what the cache keeps."""

from collections.abc import Iterable

from msgspec import Struct

from pincheck.model.finding import Finding
from pincheck.model.report import Unchecked


class Suspect(Struct, frozen=True, array_like=True):
    """A call whose findings depend on the revision that it was written for."""

    path: str
    name: str
    start: int
    end: int
    trial: int
    package: str
    layouts: dict[int, tuple[str, ...]]
    """By the revision's number, the callee's positional parameters."""
    matter: tuple[int, ...]
    findings: dict[int, Finding]
    otherwise: Finding | None = None
    any_edit: bool = False
    """Whether any edit of its values is a port, as for a change of meaning."""


class Outcome(Struct, array_like=True):
    checked: dict[str, int] = {}
    """By package."""
    unchecked: list[Unchecked] = []
    findings: list[Finding] = []
    suspects: list[Suspect] = []
    problems: list[str] = []
    unreached: list[Finding] = []
    """Breaks between pinned packages that the project does not reach."""
    notes: list[str] = []


def total(outcomes: Iterable[Outcome]) -> Outcome:
    whole = Outcome()
    for outcome in outcomes:
        for package, count in outcome.checked.items():
            whole.checked[package] = whole.checked.get(package, 0) + count
        whole.unchecked += outcome.unchecked
        whole.findings += outcome.findings
        whole.suspects += outcome.suspects
        whole.problems += outcome.problems
        whole.unreached += outcome.unreached
        whole.notes += outcome.notes
    return whole


class Checked(Struct, frozen=True, array_like=True):
    """One file."""

    digest: str
    outcome: Outcome
    mask: bytes = b""
    """What checking it read, as the ledger holds that."""
    units: bytes = b""
    """The same for each of its statements, packed, since few runs need it."""
