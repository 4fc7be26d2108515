"""Joins the calls of a method on a base class with the subclasses that are instantiated."""

from collections.abc import Iterator
from typing import Generic, TypeVar

from msgspec.structs import replace

from pincheck.engine.between.walk import Entry, entries
from pincheck.flow import attributes, classes
from pincheck.flow.objects import Instance, Type
from pincheck.flow.values import force

T = TypeVar("T")


class Dispatch(Generic[T]):
    def __init__(self) -> None:
        self._made: dict[Type, dict[Instance, None]] = {}
        """By each of their bases."""
        self._calls: dict[Type, dict[str, tuple[Entry, T]]] = {}

    def made(self, cls: Type) -> Iterator[tuple[Entry, T]]:
        """The overrides of a class, each with a call that may run it."""
        instance = classes.any_instance(cls, True)
        for base in classes.ancestors(cls)[1:]:
            if instance not in (made := self._made.setdefault(base, {})):
                made[instance] = None
                for entry, call in self._calls.get(base, {}).values():
                    yield from ((each, call) for each in _overrides(entry, instance))

    def called(self, entry: Entry, call: T) -> Iterator[tuple[Entry, T]]:
        """The overrides that one call may run. One through `super()` runs none."""
        receiver, name = force(entry.arguments.get(0)) if entry.function.scope.owner else None, entry.function.name
        if not isinstance(receiver, Instance) or receiver.exact or name == "__init__":
            return
        calls = self._calls.setdefault(receiver.cls, {})
        if name not in calls and classes.defining_function(receiver.cls, name) is entry.function:
            calls[name] = entry, call
            for instance in self._made.get(receiver.cls, ()):
                yield from ((each, call) for each in _overrides(entry, instance))


def _overrides(entry: Entry, instance: Instance) -> Iterator[Entry]:
    name, given = entry.function.name, entry.arguments
    if classes.defining_function(instance.cls, name) is not entry.function:
        rest = replace(given, positional=given.positional[1:])
        member = attributes.find(instance, name)
        yield from entries(member.getter or force(member.value), rest)
