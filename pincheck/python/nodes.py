"""The one form that all Python source is lowered to. Offsets count bytes of the text as UTF-8.

Busy code asks `type(node) is Call`, because `isinstance` is five times slower on a `Struct` that does not match.
"""

from __future__ import annotations

from typing import final

from msgspec import Struct

from pincheck.model.signature import Kind


class Node(Struct, frozen=True, eq=False, array_like=True, gc=False, tag=True):
    start: int
    end: int


@final
class Name(Node, frozen=True):
    id: str


@final
class Literal(Node, frozen=True):
    value: str | int | float | bool | None


@final
class Attribute(Node, frozen=True):
    value: Expression
    name: str


@final
class Argument(Node, frozen=True):
    value: Expression
    keyword: str = ""
    stars: int = 0


@final
class Call(Node, frozen=True):
    function: Expression
    arguments: tuple[Argument, ...]


@final
class Operation(Node, frozen=True):
    """Every other expression. A `dict` alternates keys and values, with a `**` operation as the key of a splat."""

    operator: str
    operands: tuple[Expression, ...] = ()


@final
class Formal(Node, frozen=True):
    name: str
    kind: Kind
    default: Expression | None = None
    annotation: Expression | None = None


@final
class Lambda(Node, frozen=True):
    formals: tuple[Formal, ...]
    body: Expression


@final
class Clause(Node, frozen=True):
    target: Expression
    iterable: Expression
    conditions: tuple[Expression, ...]


@final
class Comprehension(Node, frozen=True):
    kind: str
    element: Expression
    """For a `dict`, a tuple of the key and the value."""
    clauses: tuple[Clause, ...]


Expression = Name | Literal | Attribute | Call | Operation | Lambda | Comprehension


@final
class Evaluate(Node, frozen=True):
    value: Expression


@final
class Assign(Node, frozen=True):
    targets: tuple[Expression, ...]
    value: Expression | None
    annotation: Expression | None = None


@final
class Import(Node, frozen=True):
    """One imported name, which the offsets cover. `name` is empty for `import module`."""

    module: str
    name: str
    alias: str
    level: int
    statement: tuple[int, int]

    @property
    def binds(self) -> str:
        return self.alias or self.name or self.module.partition(".")[0]


@final
class If(Node, frozen=True):
    test: Expression
    body: Block
    otherwise: Block


@final
class Loop(Node, frozen=True):
    """A `for`, or with no target a `while`, whose test is `source`."""

    target: Expression | None
    source: Expression
    body: Block
    otherwise: Block


@final
class Handler(Node, frozen=True):
    exceptions: Expression | None
    name: str
    body: Block


@final
class Try(Node, frozen=True):
    body: Block
    handlers: tuple[Handler, ...]
    otherwise: Block
    final: Block


@final
class With(Node, frozen=True):
    """One context manager. Several nest."""

    manager: Expression
    target: Expression | None
    body: Block
    is_async: bool


@final
class Exit(Node, frozen=True):
    """A `return`, `raise`, `break` or `continue`."""

    keyword: str
    value: Expression | None = None


@final
class Delete(Node, frozen=True):
    target: Expression


@final
class Share(Node, frozen=True):
    """A `global` or a `nonlocal`."""

    names: tuple[str, ...]
    is_global: bool


@final
class FunctionDef(Node, frozen=True):
    """The offsets run from `def` to the end of the body."""

    name: str
    decorators: tuple[Expression, ...]
    is_async: bool


@final
class ClassDef(Node, frozen=True):
    name: str
    decorators: tuple[Expression, ...]
    arguments: tuple[Argument, ...]
    body: Block


Statement = Evaluate | Assign | Import | If | Loop | Try | With | Exit | Delete | Share | FunctionDef | ClassDef
Block = tuple[Statement, ...]


class Header(Struct, frozen=True):
    formals: tuple[Formal, ...]
    returns: Expression | None
    end: int


class Outline(Struct, frozen=True, array_like=True):
    statements: Block
    error: int | None
    """The offset of the first syntax error."""
