"""What iterating, indexing, entering and awaiting a value give."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from pincheck.flow import attributes, calls, classes, conditions, containers, fields
from pincheck.flow.objects import Arguments, Instance, Subclass, Type
from pincheck.flow.values import (
    UNKNOWN,
    External,
    Items,
    Lazy,
    Unknown,
    Value,
    force,
    join_all,
    peek,
    present,
    unknown_from,
)

if TYPE_CHECKING:
    from pincheck.flow.session import Session

_BINARY_METHODS = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "|": "or", "&": "and", "%": "mod", "**": "pow"}


def _method(session: Session, instance: Instance, name: str, *arguments: Value) -> Value:
    return force(calls.invoke(session, force(attributes.special(instance, name)), Arguments(list(arguments)), None))


def for_each(value: Value, function: Callable[[Value, int], Value], index: int) -> Value:
    return Lazy(lambda how: join_all([function(member, index) for member in present(how(value))]))


def element(session: Session, source: Value) -> Value:
    def one(value: Value, depth: int) -> Value:
        if (items := containers.sequence(value)) is not None:
            return containers.element(items)
        if isinstance(value, Instance) and depth < 3:
            for name in ("__next__", "__anext__") if depth else ():
                if classes.lookup(value.cls, name):
                    return awaited(_method(session, value, name))
            name = "__aiter__" if classes.lookup(value.cls, "__aiter__") else "__iter__"
            return join_all([one(member, depth + 1) for member in present(_method(session, value, name))])
        return unknown_from(value)

    return Lazy(lambda how: for_each(source, one, 0) if how is force else unknown_from(peek(source)))


def part(session: Session, whole: Value, index: int) -> Value:
    """One target of an unpacking."""
    if isinstance(whole, Instance) and fields.is_tuple(whole.cls):
        names = list(fields.fields(whole.cls))
        return attributes.find(whole, names[index]).value if index < len(names) else UNKNOWN
    return (
        element(session, whole)
        if isinstance(whole, Items) and not whole.exact and len(whole.items) == 1
        else unknown_from(whole)
    )


def item(session: Session, value: Value, index: Value, is_slice: bool) -> Value:
    if isinstance(value, (Type, External)):
        return value if not (isinstance(value, Type) and classes.is_enum(value)) else classes.any_instance(value)
    if isinstance(value, Instance):
        return _method(session, value, "__getitem__", UNKNOWN if is_slice else index)
    return value if isinstance(value, Unknown) and value.package else unknown_from(value)


def binary(session: Session, left: Instance, symbol: str, right: Value) -> Value:
    return _method(session, left, f"__{_BINARY_METHODS[symbol]}__", right) if symbol in _BINARY_METHODS else UNKNOWN


def awaited(value: Value) -> Value:
    def one(member: Value) -> Value:
        if isinstance(member, Items) and member.kind == "awaitable":
            return member.items[0]
        return member if isinstance(member, Unknown) else UNKNOWN

    return join_all([one(member) for member in present(value)])


def entered(session: Session, manager: Value, is_async: bool) -> Value:
    def one(member: Value) -> Value:
        if isinstance(member, Items) and member.kind == "context":
            return member.items[0]
        if isinstance(member, Instance):
            result = _method(session, member, "__aenter__" if is_async else "__enter__")
            result = force(awaited(result)) if is_async else result
            return member if isinstance(result, Instance) and classes.inherits(member.cls, result.cls) else result
        return member if isinstance(member, Unknown) else UNKNOWN

    return join_all([one(member) for member in present(manager)])


def instance_of(value: Value) -> Value:
    """An instance of a class, or of any in a tuple."""
    found = [entry.cls if isinstance(entry, Subclass) else entry for entry in conditions.class_list(value)]
    return join_all([classes.any_instance(entry) if isinstance(entry, Type) else UNKNOWN for entry in found])
