"""Values for definitions that have no Python source."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pincheck.api.provider import Provider
from pincheck.api.world import Location
from pincheck.flow import classes, containers
from pincheck.flow.memo import Memo
from pincheck.flow.objects import Native, Type
from pincheck.flow.values import UNKNOWN, Const, Unknown, Value, inferred
from pincheck.model.definition import Declarations, Definition

if TYPE_CHECKING:
    from pincheck.flow.session import Session


class DeclaredClass(Type):
    def __init__(
        self, session: Session, provider: Provider, declarations: Declarations, symbol: str, definition: Definition
    ) -> None:
        self.session, self.provider, self.declarations, self.definition = session, provider, declarations, definition
        self.symbol, self.package = symbol, provider.package
        self.memo: Memo = {}

    @property
    def is_open(self) -> bool:
        return self.declarations.is_open(self.symbol)

    def bases(self) -> Sequence[Value]:
        found = [_resolve(self.session, self.provider, self.declarations, name) for name in self.definition.bases]
        return [base if isinstance(base, Type) else UNKNOWN for base in found]

    def own(self, name: str) -> Value | None:
        if name == "__init__":
            return Native(self.symbol, self.package, self.definition.signatures)
        found = member(self.session, self.provider, self.declarations, f"{self.symbol}.{name}")
        is_implicit = name.startswith("__") or (self.definition.kind == "enum" and name in ("name", "value"))
        return UNKNOWN if found is None and is_implicit else found

    def names(self) -> Sequence[str]:
        return list(self.declarations.members(self.symbol))


class Method(Native):
    """Takes the instance first when it is called through its class."""


def member(session: Session, provider: Provider, declarations: Declarations, symbol: str) -> Value | None:
    key = "declared", provider, symbol
    if session.memo.get(key) is None:
        definition = declarations.find(symbol)
        session.memo[key] = definition and _value(session, provider, declarations, symbol, definition)
    value: Value | None = session.memo[key]
    return value


def _resolve(session: Session, provider: Provider, declarations: Declarations, symbol: str) -> Value:
    return member(session, provider, declarations, symbol) or session.resolve(symbol)


def _value(
    session: Session, provider: Provider, declarations: Declarations, symbol: str, definition: Definition
) -> Value:
    def instance(name: str) -> Value:
        def compute() -> Value:
            cls = _resolve(session, provider, declarations, name) if name else UNKNOWN
            return (
                classes.any_instance(cls)
                if isinstance(cls, Type)
                else Unknown(f"the type that {symbol} gives is not known", provider.package)
            )

        return inferred(compute)

    if definition.kind == "module":
        module = session.module(Location(symbol, provider, symbol, is_binary=True))
        module.compiled = declarations
        return module
    if definition.kind in ("class", "enum"):
        return DeclaredClass(session, provider, declarations, symbol, definition)
    if definition.kind == "alias":
        return inferred(lambda: _resolve(session, provider, declarations, definition.type))
    if definition.kind in ("property", "constant"):
        return literal(definition.value) if definition.value and not definition.type else instance(definition.type)
    kind = Method if definition.kind == "method" else Native
    return kind(symbol, provider.package, definition.signatures, [instance(s.returns) for s in definition.signatures])


def literal(text: str) -> Value:
    try:
        value = ast.literal_eval(text)
    except (SyntaxError, TypeError, ValueError):
        return UNKNOWN
    return (
        containers.lifted(value)
        if isinstance(value, (tuple, list))
        else Const(value)
        if isinstance(value, str | int | float | None)
        else UNKNOWN
    )
