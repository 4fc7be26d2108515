"""An API with no Python bodies: a compiled module, a C header, or signatures that a rule file knows."""

from collections.abc import Iterable
from typing import Literal, Protocol

from msgspec import Struct

from pincheck.model.signature import Signature
from pincheck.model.span import Span

DefinitionKind = Literal["module", "class", "enum", "function", "method", "static", "property", "constant", "alias"]


class Definition(Struct, frozen=True, array_like=True):
    kind: DefinitionKind
    """`static` covers class methods too. An `alias` stands for the name in `type`."""
    signatures: tuple[Signature, ...] = ()
    """One for each overload; a class gives its constructors. Empty if they are not all known."""
    bases: tuple[str, ...] = ()
    """Absolute dotted names. A base that cannot be named makes the class open instead."""
    type: str = ""
    """The absolute dotted name of a property's or constant's class, or of an alias's target."""
    value: str | None = None
    """A constant's value as a Python literal, where that is known."""
    span: Span | None = None


class Declarations(Protocol):
    """Definitions by absolute dotted name, such as `pkg._core.Grid.fill`. Inherited members are not repeated."""

    def find(self, name: str) -> Definition | None: ...

    def members(self, name: str) -> Iterable[str]:
        """The plain names inside a module or class."""

    def is_open(self, name: str) -> bool:
        """Whether a module or class may hold names that `find` does not know."""
