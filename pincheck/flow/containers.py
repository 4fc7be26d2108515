"""Lists, tuples, sets and dicts whose contents are known, as far as they are."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from pincheck.flow.objects import Arguments
from pincheck.flow.trace import Trace
from pincheck.flow.values import (
    NONE,
    UNKNOWN,
    Const,
    Items,
    Lazy,
    Passed,
    Table,
    Value,
    join,
    join_all,
    peek,
    unknown_from,
)

OPAQUE: Any = object()
"""What `constant` gives for a value that is not one."""
_LARGEST = 5_000
_DEEPEST = 4


class Method(Value):
    """A method of a container or of a constant."""

    __slots__ = ("name", "receiver")

    def __init__(self, receiver: Value, name: str) -> None:
        self.receiver, self.name = receiver, name


def constant(value: Value, depth: int = 0) -> Any:
    if isinstance(value, Const):
        return value.value
    if isinstance(value, Items) and value.exact and value.kind in ("tuple", "list") and depth < _DEEPEST:
        items = [constant(peek(item), depth + 1) for item in value.items]
        if not any(item is OPAQUE for item in items):
            return tuple(items) if value.kind == "tuple" else items
    return OPAQUE


def key_of(value: Value) -> Any:
    key = constant(peek(value))
    return (
        key
        if isinstance(key, str | int | float | None) or (isinstance(key, tuple) and "[" not in repr(key))
        else OPAQUE
    )


def is_probe(value: Value) -> bool:
    return value.probe or (isinstance(value, Items) and any(peek(item).probe for item in value.items[:4]))


def lifted(value: Any, probe: bool = False) -> Value:
    if isinstance(value, (tuple, list)):
        return Items("list" if isinstance(value, list) else "tuple", tuple(lifted(item, probe) for item in value))
    return Const(value, probe)


def blurred(value: Value) -> Value:
    """The value after code that is not followed may have changed it."""
    if isinstance(value, Table):
        entries = {
            key: join(item, UNKNOWN) if isinstance(item, (Passed, Const)) else blurred(item)
            for key, item in value.entries.items()
        }
        rest = value.rest or (UNKNOWN if not entries or value.tracked else join_all([*entries.values()]))
        return Table(
            entries, frozenset(entries), join(rest, UNKNOWN) if isinstance(rest, Const) else rest, value.tracked
        )
    if isinstance(value, Items) and value.kind in ("list", "set"):
        extra = (UNKNOWN,) if all(isinstance(item, Const) for item in value.items) else ()
        return Items(value.kind, (*map(blurred, value.items), *extra), False, value.tracked)
    return value


def sequence(value: Value) -> Items | None:
    """What iterating gives, for a container."""
    if isinstance(value, Table):
        keys = tuple(lifted(key) for key in value.entries)
        return Items("iterator", keys if value.rest is None else (*keys, UNKNOWN), value.exact)
    return value if isinstance(value, Items) and value.kind not in ("awaitable", "context", "callable") else None


def extended(first: Items, more: Value) -> Items:
    other = sequence(more)
    if other is None or len(first.items) + len(other.items) > _LARGEST:
        return Items(first.kind, (*first.items, unknown_from(more)), False, first.tracked)
    return Items(first.kind, first.items + other.items, first.exact and other.exact, first.tracked or other.tracked)


def updated(table: Table, more: Value) -> Table:
    if isinstance(more, Items) and more.exact:
        pairs = [peek(item) for item in more.items]
        if all(isinstance(pair, Items) and pair.exact and len(pair.items) == 2 for pair in pairs):
            for pair in pairs:
                assert isinstance(pair, Items)
                table = stored(table, *pair.items)
            return table
    if not isinstance(more, Table):
        return stored(table, UNKNOWN, UNKNOWN)
    entries = table.entries | more.entries
    for key in more.possible & table.entries.keys():
        entries[key] = join(table.entries[key], more.entries[key])
    certain = (table.entries.keys() - table.possible) | (more.entries.keys() - more.possible)
    result = Table(entries, frozenset(entries.keys() - certain), table.rest, table.tracked or more.tracked)
    return result if more.rest is None else stored(result, UNKNOWN, more.rest)


def stored(table: Table, key: Value, value: Value) -> Table:
    name = key_of(key)
    tracked = table.tracked or (isinstance(value, Passed) and not value.landed)
    if name is OPAQUE:
        entries = {k: join(v, UNKNOWN) if isinstance(v, (Const, Passed)) else v for k, v in table.entries.items()}
        return Table(entries, table.possible, value if table.rest is None else join(table.rest, value), tracked)
    return Table({**table.entries, name: value}, table.possible - {name}, table.rest, tracked)


def removed(table: Table, key: Value) -> Table:
    name = key_of(key)
    if name is OPAQUE:
        return Table(table.entries, frozenset(table.entries), table.rest, table.tracked)
    return Table(
        {k: v for k, v in table.entries.items() if k != name}, table.possible - {name}, table.rest, table.tracked
    )


def entry(table: Table, key: Value, default: Value | None, trace: Trace | None) -> Value:
    name = key_of(key)
    if name is OPAQUE:
        if trace:
            trace.mark([table], "escaped")
        others = [value for value in (table.rest, default) if value is not None]
        if table.tracked or len(table.entries) > 20:
            return unknown_from(peek(key))
        return join_all([*table.entries.values(), *others, unknown_from(peek(key))])
    Passed.shapes += table.tracked
    if name in table.entries:
        found = table.entries[name]
        if trace:
            trace.mark([found], "read")
        return join(found, default) if name in table.possible and default is not None else found
    return join_all([value for value in (table.rest, default) if value is not None])


def item(items: Items, index: Value, bounds: slice | None) -> Value:
    position = constant(index)
    if bounds is not None:
        return Items(items.kind, items.items[bounds] if items.exact else items.items, items.exact, items.tracked)
    if items.exact and isinstance(position, int) and -len(items.items) <= position < len(items.items):
        return items.items[position]
    return element(items)


def element(items: Items) -> Value:
    if len(items.items) > 20 or items.tracked:
        return UNKNOWN
    return (
        items.items[0]
        if len(items.items) == 1 and not isinstance(items.items[0], Const)
        else Lazy(lambda how: _any_of(items, how))
    )


def _any_of(items: Items, how: Any) -> Value:
    values = [how(value) for value in items.items]
    return join_all([*values, *([UNKNOWN] if not items.exact and all(isinstance(v, Const) for v in values) else [])])


def contains(container: Value, needle: Value) -> bool | None:
    key = key_of(needle)
    if isinstance(container, Table):
        if key is OPAQUE:
            return False if container.exact and not container.entries else None
        Passed.shapes += container.tracked
        if key in container.entries:
            return None if key in container.possible else True
        return False if container.rest is None else None
    if isinstance(container, Items) and key is not OPAQUE and container.exact:
        known = [constant(peek(value)) for value in container.items]
        return True if key in known else None if any(value is OPAQUE for value in known) else False
    return None


def call(receiver: Table | Items, name: str, arguments: Arguments, trace: Trace | None) -> tuple[Value, Value]:
    """A method's result, and the container afterwards."""
    if arguments.more_positional or (arguments.more_keywords and name != "update"):
        name = "?"
    found = (
        _table_method(receiver, name, arguments, trace)
        if isinstance(receiver, Table)
        else _items_method(receiver, name, arguments)
    )
    if found is not None:
        return found
    if trace:
        trace.mark([receiver, *arguments.values], "escaped")
    return UNKNOWN, blurred(receiver)


def keyword_table(arguments: Arguments) -> Table:
    entries: dict[Hashable, Value] = dict([*arguments.keywords.items()])
    return Table(entries, arguments.possible, UNKNOWN if arguments.more_keywords else None, arguments.tracked)


def _table_method(table: Table, name: str, arguments: Arguments, trace: Trace | None) -> tuple[Value, Value] | None:
    first, default = arguments.get(0), arguments.get(1, default=NONE)
    if name == "get":
        return entry(table, first, default, trace), table
    if name == "pop":
        return entry(table, first, default if len(arguments.positional) > 1 else None, trace), removed(table, first)
    if name == "setdefault":
        value = entry(table, first, default, None)
        return value, stored(table, first, value)
    if name == "update":
        table = updated(table, peek(first)) if arguments.positional else table
        return NONE, updated(table, keyword_table(arguments))
    if name == "copy":
        return Table(table.entries, table.possible, table.rest, table.tracked), table
    if name not in ("keys", "values", "items"):
        return None
    if trace and name != "keys":
        trace.mark([table], "escaped")
    Passed.shapes += table.tracked
    pairs = [(lifted(key), value) for key, value in table.entries.items()] + (
        [(UNKNOWN, table.rest)] if table.rest else []
    )
    items = [
        key if name == "keys" else value if name == "values" else Items("tuple", (key, value)) for key, value in pairs
    ]
    return Items("iterator", tuple(items), table.exact, table.tracked), table


def _items_method(items: Items, name: str, arguments: Arguments) -> tuple[Value, Value] | None:
    first = arguments.get(0)
    if name in ("append", "add"):
        return NONE, extended(items, Items("list", (first,)))
    if name in ("extend", "update"):
        return NONE, extended(items, peek(first))
    if name == "copy":
        return Items(items.kind, items.items, items.exact, items.tracked), items
    if name in ("index", "count"):
        return UNKNOWN, items
    if name == "sort" and all(isinstance(value, Const) for value in items.items):
        return NONE, items
    if name == "remove" and items.exact and (key := key_of(first)) is not OPAQUE:
        return NONE, Items(items.kind, tuple(v for v in items.items if key_of(v) != key), True, items.tracked)
    if name in ("pop", "popleft") and not items.tracked:
        return element(items), blurred(items)
    return None
