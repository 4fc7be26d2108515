"""The names of a module or a class body. Each is worked out alone, backwards from where it is read."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from pincheck.api.sites import STAR, Site, mutation_of, sites_of
from pincheck.flow import conditions, containers, decorators, guards, imports, statements
from pincheck.flow.bits import global_bits, name_bits
from pincheck.flow.frame import END, Frame, Scope
from pincheck.flow.memo import LEDGER, Memo, remember
from pincheck.flow.objects import Missing, Type
from pincheck.flow.values import (
    CYCLE,
    NONE,
    PROBE,
    UNKNOWN,
    Const,
    External,
    Items,
    Lazy,
    Settle,
    Table,
    Unknown,
    Value,
    join,
    join_all,
)
from pincheck.model.memo import once
from pincheck.python.file import PythonFile
from pincheck.python.nodes import (
    Assign,
    Block,
    ClassDef,
    Delete,
    FunctionDef,
    If,
    Import,
    Literal,
    Loop,
    Operation,
    Statement,
    Try,
    With,
)
from pincheck.python.walk import last_name

if TYPE_CHECKING:
    from pincheck.flow.modules import Module

_DELETED = Unknown()
_ABSENT: Value = Unknown()
_UNDECIDED: tuple[bool | None, bool] = None, False


class Namespace:
    def __init__(
        self, module: Module, file: PythonFile, block: Block, parent: Scope | None = None, owner: Type | None = None
    ) -> None:
        self.module, self.file, self.block, self.parent, self.owner = module, file, block, parent, owner
        self.memo: Memo = {}
        self._is_read = parent is None and module.provider.is_project

    @once
    def sites(self) -> dict[str, list[Site]]:
        return sites_of(self.block)

    @property
    def symbol(self) -> str:
        return self.owner.symbol if self.owner else self.module.symbol

    def note(self, name: str = "") -> None:
        """Record that a verdict rests on a global of the project, or with no name, on the whole of its file."""
        if self.module.provider.is_project and (source := self.module.source):
            head = name.partition(".")[0]
            LEDGER.mask |= (
                global_bits(self.file.path, head, head in source.sites) if name else name_bits(self.file.path, "")
            )

    def count(self, pattern: bytes) -> int:
        """The matches in the whole file. An edit spoils the verdict only if it changes their number."""
        if self.module.provider.is_project:
            LEDGER.note(self.file.path, repr(pattern))
        return self.file.count(pattern)

    def enclosing(self) -> Scope:
        return self.parent.enclosing() if self.parent else self

    def find(self, name: str, position: int) -> Value:
        if position != END:
            return Lazy(partial(self._find, name, position))
        value: Value | None = self.memo.get(name)
        if value is None:
            value = self.memo[name] = Lazy(partial(self._find, name, END))
        return value

    def _find(self, name: str, position: int, _: Settle) -> Value:
        found = self.lookup(name, position) if position != END or self.parent else self.module.variable(self, name)
        # Annotations name what is bound later, or for type checkers only.
        if found is None and not self.parent:
            found = self.lookup(name, END, typing=True)
        if found is not None:
            return found
        if self.parent:
            return self.parent.enclosing().find(name, position)
        if name == "__name__":
            return UNKNOWN if self.module.provider.is_project else Const(self.module.symbol)
        return External(f"builtins.{name}")

    def stored_on(self, holder: str, name: str) -> Value | None:
        """What the body assigns to an attribute of one of its own names."""
        self.note(holder)
        return self.lookup(f"{holder}.{name}") if f"{holder}.{name}" in self.sites else None

    def lookup(self, name: str, position: int = END, *, typing: bool = False) -> Value | None:
        """The value just before an offset. With `typing`, as a type checker sees it."""
        sites = self.sites.get(name)
        if self._is_read:
            LEDGER.mask |= global_bits(self.file.path, name, sites is not None)
        if STAR not in self.sites:
            if sites is None:
                return None
            if not sites[-1].route and position > sites[-1].statement.start:
                position = END  # All that read it after its last plain binding share one answer.
        found = remember(self.memo, (name, position, typing), lambda: self._lookup(name, position, typing), CYCLE)
        return None if found is _ABSENT else found

    def _lookup(self, name: str, position: int, typing: bool) -> Value:
        values: list[Value] = []
        probe = False
        for site, is_certain, is_probe in self._reaching(name, position, typing):
            statement = site.statement
            if type(statement) is Import and statement.name == STAR:
                value = imports.starred(self, statement, name)
                if isinstance(value, Unknown) and not isinstance(value, Missing):
                    continue
            else:
                value = self._value(site, name)
            if value is _DELETED and is_certain:
                break
            if value is not None and value is not _DELETED and value is not _ABSENT:
                values.append(value)
                probe |= is_probe
                if is_certain:
                    break
        if not values:
            return _ABSENT
        if all(isinstance(value, Const) for value in values) and probe:
            return Const(values[0].value, True) if len(values) == 1 and isinstance(values[0], Const) else PROBE
        return values[0] if len(values) == 1 else Lazy(lambda how: _without_missing([how(value) for value in values]))

    def _reaching(self, name: str, position: int, typing: bool) -> Iterator[tuple[Site, bool, bool]]:
        sites = self.sites.get(name, [])
        if STAR in self.sites and "." not in name:
            sites = sorted([*sites, *self.sites[STAR]], key=lambda site: site.statement.start)
        for site in reversed(sites):
            if site.statement.start >= position:
                continue
            is_certain, is_probe = True, False
            for statement, index in site.route:
                runs, probe = self.runs(statement, index, position, typing)
                if runs is False:
                    break
                is_certain, is_probe = is_certain and runs is True, is_probe or probe
            else:
                yield site, is_certain, is_probe

    def runs(
        self, statement: Statement, index: int, position: int = END, typing: bool = False
    ) -> tuple[bool | None, bool]:
        """Whether a block of a statement has run, and whether a probe decides that."""
        if type(statement) is With:
            return (None if last_name(statement.manager) == "suppress" else True), False
        if type(statement) is Try:
            blocks = len(statement.handlers) + 3
            if index == blocks - 1 or statement.start < position < statement.end:
                return (True if index in (0, blocks - 1) else None), False
            holds, probe = self._decide(statement)
            if index in (0, blocks - 2):
                return (None if holds is False and index == 0 else holds), probe
            return (None if holds is None else not holds), probe
        if type(statement) is not If:
            return None, False
        for taken, block in enumerate((statement.body, statement.otherwise)):
            if block and block[0].start <= position <= block[-1].end:
                return taken == index, False
        if (checking := conditions.type_checking(statement.test)) is not None:
            return (checking == (typing or self.file.is_stub)) == (index == 0), False
        holds, probe = self._decide(statement)
        return (None if holds is None else holds == (index == 0)), probe

    def _decide(self, statement: If | Try) -> tuple[bool | None, bool]:
        def compute() -> tuple[bool | None, bool]:
            frame = Frame(self, statement.start)
            if isinstance(statement, Try):
                return guards.succeeds(frame, statement)
            verdict = conditions.decide(frame, statement.test)
            return verdict.truth, verdict.probe

        return remember(self.memo, statement, compute, _UNDECIDED)

    def _value(self, site: Site, name: str) -> Value:
        return remember(self.memo, (site, name), lambda: self._evaluate(site, name), _ABSENT)

    def _evaluate(self, site: Site, name: str) -> Value:
        statement = site.statement
        frame = Frame(self, statement.start)
        if site.mutates:
            previous = self.lookup(name, statement.start)
            if previous is None:
                return _ABSENT
            frame.env[name] = previous
        elif type(statement) is Delete:
            return _DELETED
        elif type(statement) is Loop:
            return UNKNOWN
        elif type(statement) is FunctionDef or type(statement) is ClassDef:
            earlier = [s.statement for s in self.sites[name] if s.statement.start < statement.start]
            return decorators.define(frame, statement, earlier)
        elif type(statement) is Assign and statement.value is None and not (self.file.is_stub or self.owner):
            return _ABSENT
        elif type(statement) is With:
            statement = With(
                statement.start, statement.end, statement.manager, statement.target, (), statement.is_async
            )
        statements.run(frame, (statement,))
        value = frame.env.get(name, UNKNOWN)
        in_loop = any(type(outer) is Loop for outer, _ in site.route)
        return containers.blurred(value) if in_loop else value

    def settled(self, name: str, value: Value) -> Value:
        """A name's value as functions see it, at a time when other code may have changed it."""
        sites = self.sites.get(name, ())
        first = sites[0].statement if sites else None
        if type(first) is not Assign:
            return value
        if len(sites) == 1 and type(first.value) is Literal and not sites[0].route:
            is_flag = isinstance(first.value.value, bool) and self.module.provider.is_project
            if first.value.value is None or is_flag:
                return join(value if is_flag else NONE, UNKNOWN)
        if type(first.value) is Literal or not (
            isinstance(value, (Lazy, Table)) or (isinstance(value, Items) and value.kind != "tuple")
        ):
            return value
        is_empty = type(first.value) is Operation and not first.value.operands and len(sites) == 1
        return Lazy(lambda how: self._blur_if_changed(name, how(value), is_empty))

    def _blur_if_changed(self, name: str, value: Value, is_empty: bool) -> Value:
        if not isinstance(value, (Table, Items)):
            return value
        is_changed = is_empty or self.count(mutation_of(name)) > sum(site.mutates for site in self.sites[name])
        return containers.blurred(value) if is_changed else value


def _without_missing(values: list[Value]) -> Value:
    return join_all([value for value in values if not isinstance(value, Missing)] or values[:1])
