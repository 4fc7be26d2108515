"""What a run is asked to do: the project's settings, and the options of one call."""

from msgspec import Struct


class DeclaredPin(Struct, frozen=True, forbid_unknown_fields=True):
    """A `[[tool.pincheck.pin]]` table: a pin that a file holds in no known form."""

    package: str
    url: str
    file: str
    pattern: str = ""


class Settings(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """The `[tool.pincheck]` table."""

    python: str = ""
    """`MAJOR.MINOR`. Loading fills it in from the project's other files if it is not set."""
    exclude: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    pin: tuple[DeclaredPin, ...] = ()
    accepted: dict[str, str] = {}
    """By package, the revision past which history is not read."""


class Access(Struct, frozen=True):
    """How sources may be reached."""

    offline: bool = False
    index_url: str = ""
    no_binary: bool = False
    exclude_newer: str = ""


class Options(Struct, frozen=True):
    access: Access = Access()
    base: str = ""
    pins: tuple[str, ...] = ()
    """Requirements to check in place of today's pins."""
    only: tuple[str, ...] = ()
    extra: str = ""
    deep: bool = False
    ranges: bool = False
    installed: bool = False
    write_defaults: bool = False
    """Whether a changed default gets an edit that writes out the old one."""
