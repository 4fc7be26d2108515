"""Values that definitions make: functions, classes and their instances."""

from __future__ import annotations

import copy
import re
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, final

from msgspec import Struct

from pincheck.flow.memo import Memo
from pincheck.flow.values import UNKNOWN, Unknown, Value, identity
from pincheck.model.binding import Shape
from pincheck.model.memo import once
from pincheck.model.signature import STARRED, Parameter, Signature
from pincheck.model.span import Span
from pincheck.python.nodes import Block, Exit, FunctionDef, Header, Lambda

if TYPE_CHECKING:
    from pincheck.api.provider import Provider
    from pincheck.flow.frame import Scope

_PROBING = re.compile(rb"version|hasattr|getattr|import|signature|find_spec")


class Arguments(Struct):
    positional: list[Value] = []
    keywords: dict[str, Value] = {}
    possible: frozenset[str] = frozenset()
    more_positional: bool = False
    more_keywords: bool = False
    tracked: bool = False
    """Whether they hold, or spread, what the followed call passed."""

    @property
    def shape(self) -> Shape:
        return Shape(
            len(self.positional), tuple(self.keywords), self.possible, self.more_positional, self.more_keywords
        )

    @property
    def values(self) -> list[Value]:
        return [*self.positional, *self.keywords.values()]

    def after(self, *first: Value) -> Arguments:
        positional = [*first, *self.positional]
        return Arguments(
            positional, self.keywords, self.possible, self.more_positional, self.more_keywords, self.tracked
        )

    def holding(self, values: list[Value], *, tracked: bool = False) -> Arguments:
        """The same shape with other values."""
        count = len(self.positional)
        keywords = dict(zip(self.keywords, values[count:], strict=True))
        return Arguments(values[:count], keywords, self.possible, self.more_positional, self.more_keywords, tracked)

    def get(self, position: int, keyword: str = "", default: Value = UNKNOWN) -> Value:
        return (
            self.positional[position] if 0 <= position < len(self.positional) else self.keywords.get(keyword, default)
        )


class Function(Value):
    def __init__(self, scope: Scope, node: FunctionDef | Lambda) -> None:
        self.scope, self.node, self.file = scope, node, scope.file
        self.name = node.name if isinstance(node, FunctionDef) else "<lambda>"
        self.symbol, self.package = f"{scope.symbol}.{self.name}", scope.module.package
        self.overloads: tuple[Function, ...] = ()
        self.deprecation = ""
        self.gives = ""
        """The kind of `Items` that wraps what it yields, for a context manager."""
        self.memo: Memo = {}

    def changed(self, **changes: object) -> Function:
        other = copy.copy(self)
        other.memo = {}
        vars(other).update(changes)
        return other

    @property
    def span(self) -> Span:
        return self.file.span(self.node.start, self.node.start)

    @once
    def header(self) -> Header:
        node = self.node
        return self.file.header(node) if isinstance(node, FunctionDef) else Header(node.formals, None, node.body.start)

    @property
    def body(self) -> Block:
        node = self.node
        return (
            self.file.body(node)
            if isinstance(node, FunctionDef)
            else (Exit(node.start, node.end, "return", node.body),)
        )

    @once
    def signature(self) -> Signature:
        """With `self`, which a call through an instance passes."""
        parameters = []
        for formal in self.header.formals:
            default = None if formal.default is None else " ".join(self.file.text(formal.default).split())
            parameters.append(Parameter(formal.name, formal.kind, default))
        return Signature(tuple(parameters))

    @once
    def parameters(self) -> frozenset[str]:
        return frozenset(formal.name for formal in self.header.formals)

    @once
    def may_probe(self) -> bool:
        """Whether it is short, and seems to tell one revision from another."""
        start, end = self.node.start, self.node.end
        return end - start < 2_000 and _PROBING.search(self.file.data[start:end].lower()) is not None

    @once
    def has_stars(self) -> bool:
        return any(formal.kind in STARRED for formal in self.header.formals)


class Native(Value):
    """A callable that has signatures and no body: compiled, known from a rule, or made from a class's fields."""

    def __init__(
        self, symbol: str, package: str, signatures: Sequence[Signature], results: Sequence[Value] = ()
    ) -> None:
        self.symbol, self.package, self.signatures, self.results = symbol, package, signatures, results
        self.doubt = ""
        self.drops_extras = False
        """Whether what goes to `**` is thrown away."""


@final
class Bound(Value):
    __slots__ = ("function", "package", "receiver")

    def __init__(self, function: Value, receiver: Value) -> None:
        self.function, self.receiver, self.package = function, receiver, function.package

    @property
    def key(self) -> Hashable:
        return identity(self.function), identity(self.receiver)


@final
class Descriptor(Value):
    """A `staticmethod`, a `classmethod` or a `property`."""

    __slots__ = ("function", "kind", "package")

    def __init__(self, kind: str, function: Value) -> None:
        self.kind, self.function, self.package = kind, function, function.package


@final
class Decorated(Value):
    """What a decorator made of a function. The function's signature is only presumed to hold."""

    __slots__ = ("decorator", "inner", "outer", "package")

    def __init__(self, outer: Value, inner: Value, decorator: str) -> None:
        self.outer, self.inner, self.decorator, self.package = outer, inner, decorator, inner.package or outer.package


class Partial(Value):
    __slots__ = ("arguments", "function", "package")

    def __init__(self, function: Value, arguments: Arguments) -> None:
        self.function, self.arguments, self.package = function, arguments, function.package


class Type(Value):
    """A class, from source or from declarations."""

    symbol: str
    provider: Provider
    memo: Memo

    def bases(self) -> Sequence[Value]:
        raise NotImplementedError

    def own(self, name: str) -> Value | None:
        """What its own body binds the name to."""
        raise NotImplementedError

    def names(self) -> Sequence[str]:
        raise NotImplementedError


@final
class Instance(Value):
    __slots__ = ("arguments", "cls", "constant", "exact", "is_wrapper", "memo", "package", "types")

    def __init__(
        self, cls: Type, exact: bool = False, types: tuple[Value, ...] = (), arguments: Arguments | None = None
    ) -> None:
        self.cls, self.types, self.arguments, self.package = cls, types, arguments, cls.package
        self.exact = exact
        """False if it may be of a subclass."""
        self.constant: Value | None = None
        """An enum member's value."""
        self.is_wrapper = False
        """Whether it is called or bound, so that what it was made with matters."""
        self.memo: Memo | None = None

    @property
    def key(self) -> Hashable:
        return self if self.is_wrapper else (self.cls, self.exact, self.constant, self.types)


class Subclass(Value):
    """A class or any of its subclasses, as `cls` and `type[C]` are."""

    __slots__ = ("cls", "is_likely", "package")

    def __init__(self, cls: Type, *, is_likely: bool = False) -> None:
        self.cls, self.package = cls, cls.package
        self.is_likely = is_likely
        """Whether it is this very class unless it was overridden, so that calls are held to its constructor."""

    @property
    def key(self) -> Hashable:
        return "type", self.cls, self.is_likely


class Super(Value):
    __slots__ = ("owner", "receiver")

    def __init__(self, owner: Type, receiver: Value) -> None:
        self.owner, self.receiver = owner, receiver


@final
class Missing(Unknown):
    """A name that its module or class does not have."""

    __slots__ = ("doubt", "exception", "name", "owner")

    def __init__(
        self, owner: Value, name: str, package: str, doubt: str = "", exception: str = "AttributeError"
    ) -> None:
        super().__init__(doubt, package)
        self.owner, self.name, self.exception = owner, name, exception
        self.doubt = doubt
        """Why it might be there all the same."""


class Unread(Unknown):
    """A name in a module or class whose source cannot be read."""

    __slots__ = ()


class Member(Struct, frozen=True):
    """The result of reading an attribute or importing a name."""

    value: Value
    package: str = ""
    """The pinned package that defines it, or would."""
    symbol: str = ""
    owner: Value | None = None
    deprecation: str = ""
    getter: Value | None = None


def core(value: Value) -> Value:
    """The function under its decorators and bindings."""
    while type(value) is Bound or type(value) is Decorated or type(value) is Descriptor:
        value = value.inner if type(value) is Decorated else value.function
    return value
