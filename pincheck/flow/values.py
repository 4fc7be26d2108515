"""What the evaluator knows of a value. Containers are immutable: a mutation rebinds the name."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial, reduce
from typing import Any, final

from pincheck.flow.memo import DEEPEST, LEDGER

_MOST_ALTERNATIVES = 8


class Value:
    __slots__ = ()
    package = ""
    """The pinned package that it comes from."""
    probe = False
    """Whether it tells one revision from another, as a version number or `hasattr` does."""


class Unknown(Value):
    __slots__ = ("package", "probe", "reason")

    def __init__(self, reason: str = "", package: str = "", probe: bool = False) -> None:
        self.reason, self.package, self.probe = reason, package, probe


UNKNOWN: Value = Unknown()
PROBE = Unknown(probe=True)
SOMETHING = Unknown()
"""Not None, and no more is known."""
PARAMETER = Unknown()
"""Depends on the arguments, in a body that is evaluated for any call."""
CYCLE: Value = Unknown()


@final
class Const(Value):
    __slots__ = ("probe", "value")

    def __init__(self, value: Any, probe: bool = False) -> None:
        self.value, self.probe = value, probe


NONE = Const(None)


class External(Value):
    """A name in the standard library or in a package that has no pin."""

    __slots__ = ("symbol",)

    def __init__(self, symbol: str) -> None:
        self.symbol = symbol


class System(External):
    """The module `sys`, of the Python that the project runs on."""

    __slots__ = ("version",)

    def __init__(self, version: tuple[int, ...]) -> None:
        self.symbol, self.version = "sys", version


@final
class Items(Value):
    """A sequence, or with one item, what an `awaitable`, a `context` or a `callable` gives."""

    __slots__ = ("exact", "items", "kind", "names", "tracked")

    def __init__(self, kind: str, items: tuple[Value, ...], exact: bool = True, tracked: bool = False) -> None:
        self.kind, self.items, self.exact = kind, items, exact
        self.tracked = tracked
        """Whether it is the `*args` of a call that is being followed."""
        self.names: tuple[str, ...] = ()
        """For a tuple display, the name of each item where it has one."""


@final
class Table(Value):
    __slots__ = ("entries", "possible", "rest", "tracked")

    def __init__(
        self,
        entries: dict[Hashable, Value],
        possible: frozenset[Hashable] = frozenset(),
        rest: Value | None = None,
        tracked: bool = False,
    ) -> None:
        self.entries, self.tracked = entries, tracked
        self.possible = possible
        """The keys that are there on some paths only."""
        self.rest = rest
        """The values under keys that are not known. None if there are no such keys."""

    @property
    def exact(self) -> bool:
        return self.rest is None and not self.possible


@final
class Union(Value):
    __slots__ = ("members", "package", "probe")

    def __init__(self, members: tuple[Value, ...]) -> None:
        self.members = members
        self.package, self.probe = "", False
        for member in members:
            self.package, self.probe = self.package or member.package, self.probe or member.probe


Settle = Callable[[Value], Value]
_State = Value | int | tuple[Value] | None
"""An answer, the depth at which it is being worked out, a provisional answer, or nothing yet."""


class Lazy(Value):
    """Worked out when it is needed: in full by `force`, or by `peek` as far as needs no inference."""

    __slots__ = ("_compute", "_forced", "_mask", "_peeked", "_specialised")

    def __init__(self, compute: Callable[[Settle], Value], forced: Value | None = None) -> None:
        self._compute = compute
        self._forced: _State = forced
        self._peeked: _State = None
        self._mask = 0
        self._specialised = LEDGER.specialised
        """It is worked out as far in as it was made, so that its value does not depend on who asks first."""

    def settle(self, how: Settle) -> Value:
        state, ledger = self._forced if how is force else self._peeked, LEDGER
        if state is not None:
            if self._mask:
                ledger.mask |= self._mask
            return state if isinstance(state, Value) else _unfinished(state)
        if ledger.depth > DEEPEST:
            return _unfinished(1)
        outer, ledger.mask, first = ledger.mask, 0, len(ledger.cycles)
        specialised, ledger.specialised = ledger.specialised, self._specialised
        ledger.depth += 1
        if how is force:
            self._forced = ledger.depth
        else:
            self._peeked = ledger.depth
        try:
            value = self._compute(how)
            state = value = value.settle(how) if isinstance(value, Lazy) else value
        finally:
            ledger.depth -= 1
            ledger.specialised = specialised
            if len(ledger.cycles) > first and ledger.close(first, partial(self._forget, how)) and state:
                state = (value,)
            if how is force:
                self._forced = state
            else:
                self._peeked = state
            if mask := ledger.mask:
                self._mask = self._mask | mask if self._mask else mask
            if outer:
                ledger.mask = outer | mask if mask else outer
        return value

    def _forget(self, how: Settle) -> None:
        setattr(self, "_forced" if how is force else "_peeked", None)


def _unfinished(state: int | tuple[Value]) -> Value:
    if isinstance(state, int):
        LEDGER.meet(state)
        return CYCLE
    LEDGER.lean()
    return state[0]


@final
class Narrowed(Lazy):
    """A value inside a branch that tested its class."""

    __slots__ = ("original",)

    def __init__(self, original: Value, compute: Callable[[Settle], Value]) -> None:
        super().__init__(compute)
        self.original = original


@final
class Passed(Lazy):
    """An argument of the call that is being followed. It moves through bodies unseen, until its value is needed."""

    __slots__ = ("index", "landed", "value")
    inspections = 0
    """How often the value of one was needed."""
    shapes = 0
    """How often a body asked how many there are, or under which keywords."""

    def __init__(self, index: int, value: Value, landed: bool = False) -> None:
        self.index, self.value, self.landed = index, value, landed

    def settle(self, how: Settle) -> Value:
        Passed.inspections += 1
        return how(self.value)


def force(value: Value) -> Value:
    return value.settle(force) if isinstance(value, Lazy) else value


def peek(value: Value) -> Value:
    return value.settle(peek) if isinstance(value, Lazy) else value


def inferred(compute: Callable[[], Value]) -> Lazy:
    return Lazy(lambda how: compute() if how is force else UNKNOWN)


def members(value: Value) -> tuple[Value, ...]:
    return value.members if type(value) is Union else (value,)


def present(value: Value) -> tuple[Value, ...]:
    """The alternatives that are not None."""
    if type(value) is Union:
        return tuple([m for m in value.members if not (type(m) is Const and m.value is None)])
    return () if type(value) is Const and value.value is None else (value,)


def unknown_from(*values: Value) -> Value:
    """The result of an operation that is not understood. It stays a probe, or a part of a package."""
    for value in values:
        if value.probe:
            return PROBE
    for value in values:
        if value is PARAMETER:
            return value
    return UNKNOWN


def join(first: Value, second: Value) -> Value:
    if first is second:
        return first
    if isinstance(first, Lazy) or isinstance(second, Lazy):
        return _join_unsettled(first, second)
    if type(first) is Table and type(second) is Table:
        return _join_tables(first, second)
    if type(first) is Items and type(second) is Items and first.kind == second.kind:
        return _join_items(first, second)
    return _union(members(first) + members(second))


def _join_unsettled(first: Value, second: Value) -> Value:
    one = first.original if type(first) is Narrowed else first
    if one is (second.original if type(second) is Narrowed else second):
        return one
    passed, other = (first, second) if type(first) is Passed else (second, first)
    if type(passed) is not Passed:
        return Lazy(lambda how: join(how(first), how(second)))
    return Passed(passed.index, join(passed.value, other.value if type(other) is Passed else other), passed.landed)


def join_all(values: Sequence[Value]) -> Value:
    if len(values) < 2:
        return values[0] if values else UNKNOWN
    distinct = list(dict.fromkeys(values))
    if len(distinct) > 2 and any(isinstance(value, Lazy) for value in distinct):
        return Lazy(lambda how: join_all([how(value) for value in distinct]))
    return reduce(join, distinct)


def _union(values: tuple[Value, ...]) -> Value:
    distinct: dict[Hashable, Value] = {}
    for value in values:
        key = identity(value)
        if key not in distinct or value.probe or value is PARAMETER or (isinstance(value, Unknown) and value.package):
            distinct[key] = value
    if len(distinct) > _MOST_ALTERNATIVES:
        return unknown_from(*values)
    return Union(tuple(distinct.values())) if len(distinct) > 1 else next(iter(distinct.values()))


def identity(value: Value) -> Hashable:
    """Equal for values that every check treats alike."""
    if isinstance(value, Const):
        return type(value.value).__name__, value.value
    if isinstance(value, Unknown):
        return SOMETHING if value is SOMETHING else UNKNOWN
    if isinstance(value, External):
        return value.symbol
    key: Hashable = getattr(value, "key", value)
    return key


def _join_tables(first: Table, second: Table) -> Table:
    entries = first.entries | second.entries
    for key in first.entries.keys() & second.entries.keys():
        entries[key] = join(first.entries[key], second.entries[key])
    possible = first.possible | second.possible | (first.entries.keys() ^ second.entries.keys())
    rest = join(first.rest, second.rest) if first.rest and second.rest else first.rest or second.rest
    return Table(entries, frozenset(possible), rest, first.tracked or second.tracked)


def _join_items(first: Items, second: Items) -> Items:
    tracked = first.tracked or second.tracked
    if first.exact and second.exact and len(first.items) == len(second.items):
        joined = Items(first.kind, tuple(map(join, first.items, second.items)), True, tracked)
        joined.names = tuple(a if a == b else "" for a, b in zip(first.names, second.names, strict=False))
        return joined
    return Items(first.kind, tuple(dict.fromkeys((*first.items, *second.items))), False, tracked)
