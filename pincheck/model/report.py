"""What one run found, and how far it could look."""

from msgspec import Struct

from pincheck.model.errors import NoVerdictError
from pincheck.model.finding import Finding
from pincheck.model.options import FailOn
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


class Ignore(Struct, frozen=True, array_like=True):
    """A comment that silences findings."""

    span: Span
    line: int
    """The line that it speaks for: its own, or the next line of code if it stands alone."""
    codes: tuple[str, ...]
    reason: str
    excerpt: str
    """The source line that holds it."""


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
    ignores: tuple[Ignore, ...] = ()
    silenced: int = 0
    """How many findings ignore comments and settings took out."""
    baselined: int = 0
    fail_on: FailOn = "error"
    folder: str = ""
    """The project's folder in its git repository, ending in `/`, or empty. Code hosts need it before each path."""

    def fails(self, finding: Finding) -> bool:
        return finding.severity in ("error", self.fail_on)

    @property
    def status(self) -> int:
        """The command's exit status: 0 passed, 1 failed, 2 no verdict."""
        return 2 if self.problems else int(any(map(self.fails, self.findings)))

    @property
    def passed(self) -> bool:
        return self.status == 0


class IncompleteError(NoVerdictError):
    """There is no verdict, and `report` holds what was found all the same."""

    def __init__(self, report: Report) -> None:
        super().__init__("\n".join(report.problems))
        self.report = report
