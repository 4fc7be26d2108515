"""What a run is asked to do: the project's settings, and the options of one call."""

from typing import Literal

from msgspec import Struct

from pincheck.model.finding import Severity
from pincheck.model.pin import Pin

FailOn = Literal["error", "warning"]


class DeclaredPin(Struct, frozen=True, forbid_unknown_fields=True):
    """A `[[tool.pincheck.pin]]` table: a pin that a file holds in no known form."""

    package: str
    url: str
    file: str
    pattern: str = ""


class Override(Struct, frozen=True, forbid_unknown_fields=True):
    """A `[[tool.pincheck.override]]` table: other choices for the findings of some packages or paths."""

    packages: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    severity: dict[str, Severity] = {}


class Settings(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """The `[tool.pincheck]` table."""

    python: str = ""
    """`MAJOR.MINOR`. Loading fills it in from the project's other files if it is not set."""
    exclude: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    pin: tuple[DeclaredPin, ...] = ()
    accepted: dict[str, str] = {}
    """By package, the revision past which history is not read."""
    select: tuple[str, ...] = ()
    """The only codes to report. Empty means all."""
    ignore: tuple[str, ...] = ()
    severity: dict[str, Severity] = {}
    override: tuple[Override, ...] = ()
    fail_on: FailOn = "error"
    baseline: str = ""
    min_checked: float = 0.0
    """The least share of uses that must be checked, from 0 to 1."""


class Access(Struct, frozen=True):
    """How sources may be reached."""

    offline: bool = False
    index_url: str = ""
    no_binary: bool = False
    exclude_newer: str = ""


class Options(Struct, frozen=True):
    access: Access = Access()
    base: str = ""
    pins: tuple[str | Pin, ...] = ()
    """Requirements to check in place of today's pins."""
    only: tuple[str, ...] = ()
    extra: str = ""
    deep: bool = False
    ranges: bool = False
    installed: bool = False
    code_only: bool = False
    """Whether to leave out the findings on the pins themselves, such as that a copy differs."""
    count_changes: bool = False
    """Whether to count each move's changes that do not touch the project, which reads two whole APIs."""
    write_defaults: bool = False
    """Whether porting also writes out each old default that has changed."""
