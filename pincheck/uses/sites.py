"""A use as rules see it: the names that it goes by, and what it gives each parameter."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property

from msgspec import Struct

from pincheck.flow import declared
from pincheck.flow.memo import remember
from pincheck.flow.objects import Instance, core
from pincheck.flow.values import UNKNOWN, Value
from pincheck.model.signature import Kind
from pincheck.python.nodes import Expression, Operation
from pincheck.uses.definitions import value_of
from pincheck.uses.use import Invocation, Slot, Store


class Given(Struct, frozen=True):
    value: Value
    node: Expression | None = None
    """As it is written, where that can be told."""
    is_passed: bool | None = True
    """False for a default. None if only some paths pass it."""


class Site:
    """A call, or an assignment to an attribute, which gives that one parameter of the object's class."""

    def __init__(self, use: Invocation | Store) -> None:
        self.use, self.locals = use, use.locals

    @cached_property
    def _symbols(self) -> set[str]:
        use = self.use
        if isinstance(use, Store):
            return {use.receiver.cls.symbol} if isinstance(use.receiver, Instance) else set()
        return {use.symbol, _symbol(use.callee), _symbol(use.trace.target or UNKNOWN)} - {""}

    def is_one_of(self, patterns: Iterable[str]) -> bool:
        """A name stands for its definition, however that is imported or inherited."""
        names = {symbol.rpartition(".")[2] for symbol in self._symbols}
        for pattern in patterns:
            parent, _, last = pattern.rpartition(".")
            for symbol in (f"{parent}.{name}" for name in sorted(names) if fnmatchcase(name, last)):
                if symbol in self._symbols or self._defined_as(symbol) in self._symbols:
                    return True
        return False

    def _defined_as(self, symbol: str) -> str:
        session = self.use.frame.session
        return remember(session.memo, ("defined as", symbol), lambda: _symbol(value_of(session, symbol)), "")

    @cached_property
    def parameters(self) -> set[str]:
        if isinstance(self.use, Store):
            return {self.use.attribute}
        return {p.label for place in self.use.trace.reached for p in place.visible.parameters}

    @cached_property
    def given(self) -> dict[str, Given]:
        use, found = self.use, dict[str, Given]()
        if isinstance(use, Store):
            return {use.attribute: Given(use.value, use.written)}
        arguments, values = use.arguments, use.arguments.values
        for slot in use.slots:
            is_sure = slot.keyword not in arguments.possible
            given = Given(values[slot.index] if is_sure else UNKNOWN, _written(use, slot), is_sure or None)
            for name in (*(place.name for place in slot.places), slot.keyword):
                found.setdefault(name, given)
        for parameter in use.target.visible.parameters if use.target else ():
            is_open = arguments.more_keywords or (arguments.more_positional and parameter.kind <= Kind.EITHER)
            if parameter.default is not None and not is_open:
                found.setdefault(parameter.label, Given(declared.literal(parameter.default), None, False))
        return found

    def get(self, name: str) -> Given:
        use = self.use
        is_open = isinstance(use, Store) or use.arguments.more_keywords or use.arguments.more_positional
        return self.given.get(name) or Given(UNKNOWN, None, None if is_open else False)


def _written(use: Invocation, slot: Slot) -> Expression | None:
    if not slot.argument.stars:
        return slot.argument.value
    *_, source = use.locals.chain(slot.argument.value)
    origins = use.origins
    origin = origins[slot.index]
    is_display = isinstance(source, Operation) and source.operator in ("tuple", "list")
    if isinstance(source, Operation) and is_display and len(source.operands) == origins.count(origin):
        return source.operands[slot.index - origins.index(origin)]
    return None


def _symbol(value: Value) -> str:
    symbol: str = getattr(core(value), "symbol", "")
    return symbol.removesuffix(".__init__").removesuffix(".__new__")
