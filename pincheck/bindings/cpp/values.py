"""What an expression stands for while the code that fills a module is followed."""

from __future__ import annotations

from msgspec import Struct
from tree_sitter import Node

from pincheck.bindings.cpp.lookup import Context, Written
from pincheck.bindings.syntax import row
from pincheck.model.span import Span


class Frame:
    """The variables of one block."""

    def __init__(self, context: Context, first_line: int, outer: Frame | None = None) -> None:
        self.context, self.first_line, self.outer = context, first_line, outer
        self.variables: dict[str, Value] = {}
        # Under `if constexpr`, so that only some instances of its template have it.
        self.is_conditional: bool = outer is not None and outer.is_conditional

    def holder(self, name: str) -> Frame | None:
        frame: Frame | None = self
        while frame and name not in frame.variables:
            frame = frame.outer
        return frame

    def visible(self) -> dict[str, Value]:
        return (self.outer.visible() if self.outer else {}) | self.variables

    def span(self, node: Node) -> Span:
        return Span(self.context.source.path, self.first_line + row(node))


class Scope(Struct, frozen=True):
    """A module, class or enum, by its absolute dotted name. The name is empty if it could not be worked out."""

    name: str
    module: str

    def member(self, name: str) -> str:
        return f"{self.name}.{name}" if self.name else ""


class Attribute(Struct, frozen=True):
    """`scope.attr(name)`."""

    scope: Scope
    name: str | None


class Keyword(Struct, frozen=True):
    """`arg(name) = default`."""

    name: str | None
    default: str | None = None


class Expression(Struct, frozen=True):
    """One that was not evaluated, such as a lambda or the address of a function."""

    node: Node
    frame: Frame


class Call(Struct, frozen=True):
    """A call or construction. It is its own result where nothing more is known."""

    name: str
    """The last part of the callee's name."""
    callee: Written
    arguments: tuple[Value, ...]
    at: Expression

    def argument(self, index: int) -> Value:
        return self.arguments[index] if index < len(self.arguments) else None

    @property
    def span(self) -> Span:
        return self.at.frame.span(self.at.node)


# A tuple is a parameter pack, and None is unknown.
Value = Scope | Attribute | Keyword | Expression | Call | str | tuple["Value", ...] | None


def scopes_in(values: tuple[Value, ...]) -> list[Scope]:
    flat = [item for value in values for item in (value if isinstance(value, tuple) else (value,))]
    return [value for value in flat if isinstance(value, Scope)]
