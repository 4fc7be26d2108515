"""What a rule file holds. `docs/rules.md` describes each key."""

from typing import Literal

from msgspec import Struct

from pincheck.model.finding import Severity

FORMAT = 1
Names = str | tuple[str, ...]
Symbols = dict[str, Names]
Unit = Literal["bytes", "elements", "pairs", "seconds", "milliseconds"]
Role = Literal["source", "destination"]
VerdictKind = Literal["found", "passed", "reworded"]


def each(names: Names) -> tuple[str, ...]:
    """Wherever a file takes a list of strings, it takes one alone too."""
    return (names,) if isinstance(names, str) else names


class Table(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab", eq=False, omit_defaults=True):
    pass


class Applies(Table, frozen=True):
    version: str = ""
    since: Names = ()
    before: Names = ()
    parameters: Names = ()
    files: Names = ()
    has: Names = ()
    lacks: Names = ()


class Partner(Table, frozen=True):
    calls: Names
    on: Names


class Inside(Table, frozen=True):
    calls: Names
    argument: str
    when: str = ""


class Example(Table, frozen=True):
    passing: str
    failing: str
    at: str = ""


class Rule(Table, frozen=True):
    id: str
    calls: Names
    message: str
    severity: Severity
    source: str
    example: Example
    applies: Applies = Applies()
    when: str = ""
    unless: str = ""
    raises: str = ""
    inside: Inside | None = None
    unit: dict[str, Unit] = {}
    role: dict[str, Role] = {}
    require: str = ""
    closed_by: Partner | None = None
    opened_by: Partner | None = None
    unsupported: bool = False
    changed: bool = False


STATEMENTS = ("unit", "role", "require", "closed_by", "opened_by", "unsupported", "changed")
"""A rule makes exactly one of these."""


class Library(Table, frozen=True):
    name: str
    headers: Names
    open_enums: Names = ()


class Verdict(Table, frozen=True):
    """A finding that the source gave and signatures do not, or the reverse, or one that they word in another way."""

    kind: VerdictKind
    path: str
    text: str
    columns: tuple[int, int]
    """Where it starts and ends, in lines without their indents."""
    code: str
    severity: Severity
    symbol: str
    message: str
    scope: str = ""
    occurrence: int = 1


class Known(Table, frozen=True):
    package: str = ""
    revisions: Names = ()
    version: str = ""
    pins: Names = ()
    """In a snapshot, the only pins that it stands for. It then answers for no name that it does not list."""
    absent: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    symbols: Symbols = {}
    applies: dict[str, bool] = {}
    verdict: tuple[Verdict, ...] = ()


class RuleFile(Table, frozen=True):
    format: int
    package: Names = ()
    rule: tuple[Rule, ...] = ()
    library: tuple[Library, ...] = ()
    known: tuple[Known, ...] = ()
    sample: Symbols = {}
