"""A module's declarations, from the cache where it has them. The source is read only for what it lacks."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from pincheck.bindings.stored import remember
from pincheck.bindings.table import Table, is_within
from pincheck.model.definition import Definition


class _Outline(Struct, frozen=True, array_like=True):
    names: dict[str, Definition | None]
    """None for one that has yet to be worked out."""
    open: set[str]
    unread: set[str]


class Answers:
    def __init__(self, key: str | None, module: str, read: Callable[[str], Table]) -> None:
        """`read` takes the module or submodule to focus on."""
        self._key, self._module, self._read = key, module, read
        self._tables: dict[str, Table] = {}
        self._outlines: dict[str, _Outline] = {}
        self._members: dict[str, dict[str, list[str]]] = {}
        self._found: dict[str, Definition | None] = {}

    def find(self, name: str) -> Definition | None:
        focus = self._focus(name.rpartition(".")[0])
        names = self._outline(focus).names
        if name not in names or names[name]:
            return names.get(name)
        if name not in self._found:
            key = self._key and f"{self._key} {name}"
            found = remember("compiled-name", key, list[Definition | None], lambda: [self._table(focus).find(name)])
            self._found[name] = found[0]
        return self._found[name]

    def members(self, name: str) -> Iterable[str]:
        focus = self._focus(name)
        if focus not in self._members:
            self._members[focus] = {}
            for owner, _, member in (inner.rpartition(".") for inner in self._outline(focus).names):
                self._members[focus].setdefault(owner, []).append(member)
        return self._members[focus].get(name, ())

    def is_open(self, name: str) -> bool:
        return name in self._outline(self._focus(name)).open

    def _focus(self, scope: str) -> str:
        focus = self._module
        while deeper := [m for m in self._outline(focus).unread if is_within(scope, m) and not is_within(focus, m)]:
            focus = max(deeper, key=len)
        return focus

    def _table(self, focus: str) -> Table:
        if focus not in self._tables:
            self._tables[focus] = self._read(focus)
        return self._tables[focus]

    def _outline(self, focus: str) -> _Outline:
        def draw() -> _Outline:
            table = self._table(focus)
            names = {name: None if callable(entry) else entry for name, entry in table.entries.items()}
            return _Outline(names, table.open, table.unread)

        if focus not in self._outlines:
            self._outlines[focus] = remember("compiled-outline", self._key and f"{self._key} {focus}", _Outline, draw)
        return self._outlines[focus]
