"""The values that annotations describe."""

from __future__ import annotations

from msgspec import Struct

from pincheck.flow import attributes, calls, classes, containers, expressions, session
from pincheck.flow.frame import END, Frame, Scope
from pincheck.flow.memo import remember
from pincheck.flow.objects import Arguments, Function, Instance, Subclass, Type, core
from pincheck.flow.values import (
    NONE,
    UNKNOWN,
    Const,
    External,
    Items,
    Lazy,
    Table,
    Unknown,
    Value,
    force,
    inferred,
    join_all,
    peek,
    present,
)
from pincheck.python.nodes import Attribute, Expression, FunctionDef, Literal, Name, Operation
from pincheck.python.walk import last_name, subexpressions

_TRANSPARENT = frozenset({"Annotated", "ClassVar", "Final", "InitVar", "NotRequired", "Required"})
_KINDS = {
    **dict.fromkeys(("list", "List", "Sequence", "MutableSequence", "deque", "Deque"), "list"),
    **dict.fromkeys(("set", "Set", "frozenset", "FrozenSet", "AbstractSet"), "set"),
    **dict.fromkeys(
        ("Iterable", "Iterator", "Generator", "Collection", "AsyncIterable", "AsyncIterator", "AsyncGenerator"),
        "iterator",
    ),
    **dict.fromkeys(
        ("ContextManager", "AsyncContextManager", "AbstractContextManager", "AbstractAsyncContextManager"), "context"
    ),
    **dict.fromkeys(("Awaitable", "Coroutine", "Future", "Task"), "awaitable"),
    "Callable": "callable",
}
_MAPPINGS = frozenset({"dict", "Dict", "Mapping", "MutableMapping", "defaultdict", "DefaultDict", "OrderedDict"})
_DEEPEST = 12


class Alias(Value):
    def __init__(self, scope: Scope, node: Expression) -> None:
        self.scope, self.node = scope, node

    @property
    def head(self) -> Value:
        """What it names, less any parameters."""
        is_generic = isinstance(self.node, Operation) and self.node.operator == "[]"
        return _named(
            self.scope, self.node.operands[0] if is_generic and isinstance(self.node, Operation) else self.node
        )


class Variable(Value):
    """A type variable."""

    def __init__(self, name: str, bound: Value) -> None:
        self.name, self.bound = name, bound


class Context(Struct, frozen=True):
    scope: Scope
    receiver: Value = UNKNOWN
    variables: dict[str, Value] = {}
    depth: int = 0


def maybe_alias(scope: Scope, node: Operation, value: Value) -> Value:
    """An assignment such as `X = A | B` or `X = Optional[A]` makes an alias."""
    head = expressions.evaluate(Frame(scope, node.start), node.operands[0])

    def choose(how: object) -> Value:
        first = peek(head)
        is_typing = isinstance(first, External) and (
            node.operator == "|" or session.idiom(first).startswith(("typing.", "builtins.", "collections."))
        )
        return (
            Alias(scope, node)
            if is_typing or isinstance(first, Alias) or (isinstance(first, Type) and node.operator == "|")
            else value
        )

    return Lazy(choose)


def declared(scope: Scope, node: Expression, receiver: Instance | None = None, owner: Type | None = None) -> Value:
    if receiver is None:
        return inferred(lambda: remember(scope.memo, node, lambda: _describe(Context(scope), node), UNKNOWN))
    return _describe(Context(scope, receiver, _class_variables(receiver, owner)), node)


def _named(scope: Scope, node: Expression) -> Value:
    if isinstance(node, Attribute):
        head = _named(scope, node.value)
        return force(attributes.find(head, node.name).value)
    if not isinstance(node, Name):
        return UNKNOWN
    found = force(scope.find(node.id, node.start if scope.owner else END))
    return (
        force(scope.enclosing().find(node.id, END))
        if scope.owner and not isinstance(found, (Type, Alias, External))
        else found
    )


def _describe(context: Context, node: Expression | None) -> Value:
    if node is None or context.depth > _DEEPEST:
        return UNKNOWN
    if isinstance(node, Literal):
        return _describe(context, context.scope.file.quoted(node)) if isinstance(node.value, str) else NONE
    if isinstance(node, Operation) and node.operator == "|":
        return join_all([_describe(context, operand) for operand in node.operands])
    parameters: tuple[Expression, ...] = ()
    if isinstance(node, Operation) and node.operator == "[]":
        node, index = node.operands
        parameters = index.operands if isinstance(index, Operation) and index.operator == "tuple" else (index,)
    if isinstance(node, Name) and node.id in context.variables:
        return force(context.variables[node.id])
    return join_all([_instance(context, named, parameters) for named in present(_named(context.scope, node))])


def _instance(context: Context, named: Value, parameters: tuple[Expression, ...]) -> Value:
    inner = Context(context.scope, context.receiver, context.variables, context.depth + 1)
    given = tuple(_later(inner, parameter) for parameter in parameters)
    name = (
        session.idiom(named).rpartition(".")[2]
        if session.idiom(named).startswith(
            ("typing.", "builtins.", "collections.", "contextlib.", "asyncio.", "dataclasses.")
        )
        else ""
    )
    if not name:
        if isinstance(named, Type):
            return Instance(named, False, given) if given else classes.any_instance(named)
        if isinstance(named, Alias):
            return _describe(Context(named.scope, context.receiver, {}, inner.depth), named.node)
        if isinstance(named, Variable):
            return _bound_of(named)
        return named if isinstance(named, Unknown) and named.package else UNKNOWN
    first = given[0] if given else UNKNOWN
    if name in ("Optional", "Union"):
        return join_all([*map(force, given), *([NONE] if name == "Optional" else [])])
    if name in _TRANSPARENT:
        return force(first)
    if name == "Self":
        return _own_instance(context)
    if name in ("type", "Type"):
        return join_all([Subclass(m.cls) if isinstance(m, Instance) else UNKNOWN for m in present(force(first))])
    if name in ("tuple", "Tuple") and given:
        is_open = any(
            (isinstance(p, Operation) and p.operator in ("...", "*")) or last_name(p) == "Unpack" for p in parameters
        )
        return Items("tuple", given[:1] if is_open else given, not is_open)
    if name in _MAPPINGS and len(given) == 2:
        return Table({}, rest=given[1])
    if name in _KINDS and given:
        return Items(_KINDS[name], (given[-1] if name in ("Coroutine", "Callable") else first,), False)
    return UNKNOWN


def _later(context: Context, node: Expression) -> Value:
    return inferred(lambda: _describe(context, node))


def _bound_of(variable: Variable) -> Value:
    bound = force(variable.bound)
    return classes.any_instance(bound) if isinstance(bound, Type) else UNKNOWN


def _own_instance(context: Context) -> Value:
    receiver = context.receiver
    if isinstance(receiver, (Type, Subclass)):
        return classes.any_instance(receiver.cls if isinstance(receiver, Subclass) else receiver)
    if isinstance(receiver, Instance):
        return receiver
    return classes.any_instance(context.scope.owner) if context.scope.owner else UNKNOWN


def _parameters(cls: classes.Class) -> list[str]:
    def compute() -> list[str]:
        subscripts = [node for node in cls.base_nodes if isinstance(node, Operation) and node.operator == "[]"]
        subscripts = [node for node in subscripts if last_name(node) in ("Generic", "Protocol")] or subscripts
        names = sorted(
            (n for node in subscripts for n in subexpressions(node.operands[1]) if isinstance(n, Name)),
            key=lambda n: n.start,
        )
        return list(dict.fromkeys(name.id for name in names if isinstance(_named(cls.scope, name), Variable)))

    return remember(cls.memo, "parameters", compute, [])


def _class_variables(instance: Instance, owner: Type | None, depth: int = 0) -> dict[str, Value]:
    """What the type variables of one of its classes stand for in an instance."""
    cls = instance.cls
    if (
        not isinstance(cls, classes.Class)
        or not isinstance(owner, classes.Class)
        or depth > _DEEPEST
        or not _parameters(owner)
    ):
        return {}
    own = dict(zip(_parameters(cls), instance.types, strict=False))
    if cls is owner:
        return own
    for node in cls.base_nodes:
        base = cls.evaluate(node.operands[0] if isinstance(node, Operation) and node.operator == "[]" else node)
        if isinstance(base, Type) and classes.inherits(base, owner):
            described = _describe(Context(cls.scope, UNKNOWN, own), node)
            return _class_variables(described, owner, depth + 1) if isinstance(described, Instance) else {}
    return {}


def returned(function: Function, arguments: Arguments) -> Value:
    """What a call gives, by the annotations of the overloads that take its arguments."""
    if not function.overloads:
        return _returned(function, arguments, function.gives)
    variants = function.overloads
    if len(variants) > 1:
        fitting = [(variants[i], binding) for i, binding in calls.choose([v.signature for v in variants], arguments)]
        matching = [pair for pair in fitting if _literals_match(pair[0], arguments, pair[1].places)]
        variants = tuple(variant for variant, _ in matching or fitting)
        variants = (
            variants[:1]
            if all(isinstance(peek(v), Const) for v in arguments.values[bool(function.scope.owner) :])
            and not arguments.values[1:]
            else variants
        )
    return join_all([_returned(variant, arguments, function.gives) for variant in variants[:6]])


def _literals_match(function: Function, arguments: Arguments, places: dict[int | str, int]) -> bool:
    for key, index in places.items():
        node = function.header.formals[index].annotation
        if node is None or not (isinstance(node, Literal) or last_name(node) == "Literal"):
            continue
        given = force(arguments.positional[key] if isinstance(key, int) else arguments.keywords[key])
        allowed = [part.value for part in subexpressions(node) if isinstance(part, Literal)]
        is_quoted = isinstance(node, Literal) and node.value is not None
        if (
            not is_quoted
            and not isinstance(given, Unknown)
            and len(present(given)) < 2
            and containers.constant(given) not in allowed
        ):
            return False
    return True


def _returned(function: Function, arguments: Arguments, gives: str) -> Value:
    node = function.header.returns
    if node is None:
        return UNKNOWN
    owner = function.scope.owner
    receiver = force(arguments.get(0)) if owner else UNKNOWN
    variables = _class_variables(receiver, owner) if isinstance(receiver, Instance) else {}
    generic: list[tuple[int, str, bool, Value]] = remember(
        function.memo, "generic", lambda: _generic_formals(function), []
    )
    for index, name, is_class, variable in generic:
        if name not in variables:
            given = arguments.get(index, function.header.formals[index].name)
            variables[name] = _argument_type(given, is_class, variable)
    if variables or "Self" in function.file.text(node):
        value = _describe(Context(function.scope, receiver, variables), node)
    else:
        value = force(declared(function.scope, node))
    return _as_returned(function, value, gives)


def _generic_formals(function: Function) -> list[tuple[int, str, bool, Value]]:
    """Those that give a type variable of the result, as `x: T` and `kind: type[T]` do."""
    found: list[tuple[int, str, bool, Value]] = []
    text = function.file.text(function.header.returns) if function.header.returns else ""
    for index, formal in enumerate(function.header.formals):
        annotation = function.file.text(formal.annotation).strip("'\"") if formal.annotation else ""
        name = annotation.rpartition("[")[2].rstrip("]")
        is_class = annotation.lower().rpartition(".")[2].startswith("type[") or annotation.lower().startswith("type[")
        is_used = name.isidentifier() and name in text and (is_class or name == annotation)
        if is_used and isinstance(variable := force(function.scope.find(name, END)), Variable):
            found.append((index, name, is_class, variable))
    return found


def _as_returned(function: Function, value: Value, gives: str) -> Value:
    node = function.header.returns
    if isinstance(value, Items) and value.kind == "iterator" and gives:
        return Items(gives, value.items, False)
    is_coroutine = (
        isinstance(function.node, FunctionDef) and function.node.is_async and not last_name(node).startswith("Async")
    )
    return Items("awaitable", (value,)) if is_coroutine and not isinstance(value, Unknown) else value


def _argument_type(given: Value, is_class: bool, variable: Value) -> Value:
    def compute() -> Value:
        found = force(given)
        if is_class:
            cls = found.cls if isinstance(found, Subclass) else found
            found = classes.any_instance(cls) if isinstance(cls, Type) else UNKNOWN
        return _bound_of(variable) if isinstance(found, Unknown) and isinstance(variable, Variable) else found

    return inferred(compute)


def twin(function: Function) -> Function | None:
    """The same function in its module's stub."""
    stub, owner = function.scope.module.stub, function.scope.owner
    if (
        stub is None
        or function.file.is_stub
        or not isinstance(function.node, FunctionDef)
        or isinstance(function.scope, Frame)
    ):
        return None
    cls = classes.twin(owner) if owner else None
    found = (
        classes.defining_function(cls, function.name)
        if cls
        else UNKNOWN
        if owner
        else core(force(stub.lookup(function.name) or UNKNOWN))
    )
    return found if isinstance(found, Function) and found.file.is_stub else None


def stubbed(function: Function, arguments: Arguments) -> Value:
    other = twin(function)
    return UNKNOWN if other is None else returned(other, arguments)
