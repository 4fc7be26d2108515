"""What a reader found in one compiled module."""

from collections.abc import Callable

from pincheck.model.definition import Definition
from pincheck.model.span import Span

Entry = Definition | Callable[[], Definition]


class Table:
    """Definitions by absolute name. A callable entry is worked out on first use, because that reads more files."""

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.open: set[str] = set()
        # Modules whose contents were left for a reading that is focused on them.
        self.unread: set[str] = set()

    def find(self, name: str) -> Definition | None:
        entry = self.entries.get(name)
        if callable(entry):
            entry = self.entries[name] = entry()
        return entry

    def constant(self, name: str, value: str | None, span: Span) -> Definition:
        """Its value is unknown if another branch gave it another."""
        earlier = self.entries.get(name)
        is_agreed = earlier is None or (isinstance(earlier, Definition) and earlier.value == value)
        return Definition("constant", value=value if is_agreed else None, span=span)


def is_within(name: str, owner: str) -> bool:
    return name == owner or name.startswith(owner + ".")


def unread_module(name: str) -> Table:
    """A module that is known to exist, and whose contents are not."""
    table = Table()
    table.entries[name] = Definition("module")
    table.open.add(name)
    return table
