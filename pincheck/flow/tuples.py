"""The classes that `namedtuple(...)` and `NamedTuple(...)` make."""

from __future__ import annotations

from collections.abc import Iterable

from pincheck.flow import containers, declared
from pincheck.flow.frame import Frame
from pincheck.flow.objects import Arguments
from pincheck.flow.values import UNKNOWN, Items, Value, peek
from pincheck.model.definition import Definition
from pincheck.model.signature import Kind, Parameter, Signature
from pincheck.python.nodes import Call

MAKERS = ("collections.namedtuple", "typing.NamedTuple")
_METHODS = ("count", "index", "_asdict", "_field_defaults", "_fields", "_make", "_replace")


class Fields:
    def __init__(self, names: Iterable[str]) -> None:
        self.names = tuple(names)

    def find(self, name: str) -> Definition | None:
        return Definition("property") if name.rpartition(".")[2] in (*self.names, *_METHODS) else None

    def members(self, name: str) -> Iterable[str]:
        return self.names

    def is_open(self, name: str) -> bool:
        return False


def named_tuple(frame: Frame, node: Call, arguments: Arguments) -> Value:
    name, given = containers.constant(peek(arguments.get(0))), peek(arguments.get(1, "field_names"))
    names = containers.constant(given)
    if isinstance(given, Items) and given.exact:
        pairs = map(peek, given.items)
        names = [containers.constant(peek(p.items[0]) if isinstance(p, Items) and p.items else p) for p in pairs]
    names = names.replace(",", " ").split() if isinstance(names, str) else names
    if not (isinstance(name, str) and isinstance(names, list) and all(isinstance(each, str) for each in names)):
        return UNKNOWN
    defaults = peek(arguments.keywords.get("defaults", Items("tuple", ())))
    is_plain = isinstance(defaults, Items) and defaults.exact and b"__defaults__" not in frame.file.data
    required = len(names) - len(defaults.items) if is_plain and isinstance(defaults, Items) else 0
    parameters = tuple(Parameter(each, Kind.EITHER, None if i < required else "...") for i, each in enumerate(names))
    definition = Definition("class", (Signature(parameters, span=frame.file.span(node.start, node.start)),))
    symbol = f"{frame.module.symbol}.{name}"
    return declared.DeclaredClass(frame.session, frame.module.provider, Fields(names), symbol, definition)
