"""One use of a pinned package, at one revision."""

from __future__ import annotations

from typing import final

from msgspec import Struct

from pincheck.flow.frame import Frame, Guards
from pincheck.flow.objects import Arguments, Function, Member, Type
from pincheck.flow.trace import Place, Trace
from pincheck.flow.values import Value
from pincheck.model.signature import Kind
from pincheck.model.span import Span
from pincheck.python import nodes
from pincheck.python.origins import Locals

Key = tuple[str, int, int]


class Use(Struct, eq=False):
    frame: Frame
    node: nodes.Node
    guards: Guards
    package: str
    symbol: str
    """As the caller knows it."""
    unchecked: str
    """Why nothing can be said of it."""

    @property
    def key(self) -> Key:
        """The same at every revision."""
        return type(self).__name__, self.node.start, self.node.end

    @property
    def span(self) -> Span:
        return self.frame.file.span(self.node.start, self.node.end)

    @property
    def name(self) -> str:
        return self.symbol.rpartition(".")[2]

    @property
    def scope(self) -> str:
        return self.frame.symbol.removeprefix(self.frame.module.symbol).lstrip(".")


@final
class Reference(Use, eq=False):
    """An import, an attribute, or a string that names one."""

    member: Member
    is_called: bool = False
    """Whether an `Invocation` answers for it."""

    @property
    def is_invoked(self) -> bool:
        return self.frame.file.data[self.node.end : self.node.end + 1] == b"("


class Slot(Struct, frozen=True):
    """One value that a call passes, and what became of it."""

    index: int
    """Among the values, which have the positional ones first."""
    argument: nodes.Argument
    """With stars, it brings other values too."""
    keyword: str
    places: list[Place]
    """The named parameters that it lands in, outermost first."""

    @property
    def key(self) -> int | str:
        return self.keyword or self.index


@final
class Invocation(Use, eq=False):
    call: nodes.Call
    callee: Value
    arguments: Arguments
    origins: list[int]
    trace: Trace
    locals: Locals

    @property
    def slots(self) -> list[Slot]:
        keywords = [""] * len(self.arguments.positional) + list(self.arguments.keywords)
        return [
            Slot(index, self.call.arguments[origin], keyword, self.trace.landings.get(index, []))
            for index, (origin, keyword) in enumerate(zip(self.origins, keywords, strict=True))
        ]

    @property
    def layout(self) -> tuple[str, ...]:
        """The names of the callee's positional parameters."""
        place = next((slot.places[0] for slot in self.slots if slot.places and not slot.keyword), self.target)
        return tuple(p.label for p in place.visible.parameters if p.kind <= Kind.EITHER) if place else ()

    @property
    def target(self) -> Place | None:
        """The definition that the caller means, under its decorators."""
        wanted = getattr(self.trace.target, "symbol", "")
        reached = self.trace.reached
        return next((place for place in reached if place.callee.symbol == wanted), reached[0] if reached else None)


@final
class Unpacking(Use, eq=False):
    """An assignment of a call's result to several targets."""

    source: Invocation
    targets: tuple[nodes.Expression, ...]
    value: Value


@final
class Store(Use, eq=False):
    """An assignment to an attribute of a package's object. It is not counted."""

    receiver: Value
    attribute: str
    value: Value
    written: nodes.Expression | None
    locals: Locals


@final
class Override(Use, eq=False):
    """A method whose base class is in a pinned package."""

    cls: Type
    function: Function
    base: Function
