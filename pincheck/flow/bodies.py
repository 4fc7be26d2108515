"""Runs a function's body, for its result, for what it stores, or to follow a call's arguments."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from pincheck.flow import annotations as annotated
from pincheck.flow import callers, classes, containers, expressions, namespace, operators, statements
from pincheck.flow.frame import END, Frame, Scope, merged
from pincheck.flow.memo import LEDGER, remember
from pincheck.flow.objects import (
    Arguments,
    Bound,
    Decorated,
    Descriptor,
    Function,
    Instance,
    Missing,
    Partial,
    Subclass,
    Type,
    core,
)
from pincheck.flow.trace import Raises, Trace, is_tracked
from pincheck.flow.values import (
    CYCLE,
    NONE,
    PARAMETER,
    UNKNOWN,
    Const,
    External,
    Items,
    Lazy,
    Passed,
    Table,
    Union,
    Unknown,
    Value,
    force,
    identity,
    inferred,
    join_all,
    members,
    present,
)
from pincheck.flow.watching import shared
from pincheck.model.binding import Binding, bind
from pincheck.model.signature import STARRED, Kind
from pincheck.python.nodes import ClassDef, Formal, FunctionDef
from pincheck.python.walk import last_name, statements_in

_DEEPEST_SPECIALISATION = 3
_DEEPEST_DECORATION = 5
_GETTER = 300
"""Bytes of a body that may do no more than give back what its instance was made with."""
_NO_RESULT = frozenset({"None", "bool", "bytes", "float", "int", "str"})
_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")


def default_of(function: Function, formal: Formal) -> Value:
    node = formal.default
    return (
        UNKNOWN
        if node is None
        else Lazy(lambda _: expressions.evaluate(Frame(function.scope, function.node.start), node))
    )


def receiver_of(function: Function) -> Value | None:
    """What the first parameter holds in any call of a method."""
    owner, node = function.scope.owner, function.node
    if owner is None:
        return None
    marks = [last_name(mark) for mark in node.decorators] if type(node) is FunctionDef and node.decorators else ()
    formals = function.header.formals
    if "staticmethod" in marks or not formals or formals[0].kind > Kind.EITHER:
        return None
    if formals[0].name in ("cls", "mcs", "klass") or "classmethod" in marks or function.name in _IMPLICIT_CLASS_METHODS:
        return UNKNOWN if classes.is_metaclass(owner) else Subclass(owner)
    return classes.any_instance(owner) if formals[0].name == "self" else None


def open_frame(
    function: Function, receiver: Value | None = None, unknown: Value = UNKNOWN, *, is_called: bool = False
) -> Frame:
    """A frame for any call. `is_called` asks what the project passes, which only a move is worth."""
    frame = Frame(function.scope.enclosing(), END, function)
    receiver = receiver or receiver_of(function)
    asks_callers = is_called and frame.session.compared and frame.module.provider.is_project
    for index, formal in enumerate(function.header.formals):
        value = receiver if index == 0 and receiver else _or_annotation(function, formal, unknown)
        if asks_callers and value is UNKNOWN:
            value = inferred(partial(callers.passed_to, function, index))
        if formal.kind in STARRED:
            value = Items("tuple", (value,), False) if formal.kind is Kind.VAR_POSITIONAL else Table({}, rest=unknown)
        frame.env[formal.name] = value
    frame.receiver = receiver or UNKNOWN
    return frame


def _or_annotation(function: Function, formal: Formal, value: Value) -> Value:
    node = formal.annotation
    if node is None:
        return value

    def choose(how: object) -> Value:
        if how is not force:
            return value
        found = force(value)
        described = force(annotated.declared(function.scope, node)) if isinstance(found, Unknown) else found
        return found if isinstance(described, Unknown) else described

    return Lazy(choose)


def bound_frame(function: Function, arguments: Arguments, binding: Binding, is_followed: bool) -> Frame:
    frame = Frame(function.scope.enclosing(), END, function)
    frame.unrolls = True
    given: dict[int, list[int | str]] = {}
    for key, index in binding.places.items():
        given.setdefault(index, []).append(key)
    for index, formal in enumerate(function.header.formals):
        keys = given.get(index, [])
        values = [arguments.positional[key] if isinstance(key, int) else arguments.keywords[key] for key in keys]
        is_open = arguments.more_keywords or (arguments.more_positional and formal.kind <= Kind.EITHER)
        value: Value
        if formal.kind == Kind.VAR_POSITIONAL:
            value = Items(
                "tuple", (*values, *[UNKNOWN] * arguments.more_positional), not arguments.more_positional, is_followed
            )
        elif formal.kind == Kind.VAR_KEYWORD:
            rest = UNKNOWN if arguments.more_keywords else None
            value = Table(dict(zip(keys, values, strict=True)), arguments.possible & set(keys), rest, is_followed)
        elif not values or keys[0] in arguments.possible:
            value = _or_annotation(function, formal, UNKNOWN) if is_open or values else default_of(function, formal)
        elif isinstance(values[0], Passed):
            value = Passed(values[0].index, values[0].value, True) if function.package else values[0].value
        else:
            value = values[0] if is_tracked(values[0]) or index == 0 else _or_annotation(function, formal, values[0])
        frame.env[formal.name] = value
    frame.receiver = arguments.get(0) if function.scope.owner else UNKNOWN
    return frame


def finish(frame: Frame) -> Frame:
    assert frame.function is not None
    statements.run(frame, frame.function.body)
    if frame.alive:
        frame.returns.append(NONE)
        frame.exits.append(frame.env)
    if frame.has_closures and frame.exits:
        frame.env = merged(frame.exits)
    frame.trace = None
    return frame


def _returned(frame: Frame) -> Value:
    """The frame is then done with."""
    function, returns = frame.function, frame.returns
    assert function is not None
    frame.release()
    if frame.yields:
        return Items(function.gives or "iterator", (join_all(frame.yields),), False)
    if not returns:
        return Raises(frame.raised)
    value = returned = join_all(returns)
    if frame.probed:
        value = Lazy(lambda how: operators.as_probe(how(returned)))
    return Items("awaitable", (value,)) if type(function.node) is FunctionDef and function.node.is_async else value


def follow(function: Function, arguments: Arguments, binding: Binding, trace: Trace) -> Value:
    trace.mark([value for value in arguments.values if not isinstance(value, Passed)], "escaped")
    frame = bound_frame(function, arguments, binding, True)
    for name, formal in zip(frame.env, function.header.formals, strict=False):
        if formal.kind not in STARRED and is_tracked(frame.env[name]):
            frame.env[name] = containers.blurred(frame.env[name])
    if not function.package:
        named = {
            binding_key
            for binding_key, index in binding.places.items()
            if function.header.formals[index].kind not in STARRED
        }
        trace.mark([arguments.positional[k] if isinstance(k, int) else arguments.keywords[k] for k in named], "read")
    frame.trace = trace
    finish(frame)
    if trace.depth == 1 or frame.yields:
        trace.mark(frame.returns, "escaped")
    return Raises(frame.raised) if not frame.returns else _returned(frame)


def stores(function: Function) -> dict[str, list[Value]]:
    def compute() -> dict[str, list[Value]]:
        frame = finish(open_frame(function, is_called=True))
        found = frame.stores
        frame.release()
        return found

    return remember(function.memo, "stores", compute, {})


def constructed(instance: Instance) -> dict[str, list[Value]]:
    """What `__init__` stores, given the arguments that this very instance was made with."""

    def compute() -> dict[str, list[Value]]:
        frame = Frame(classes.scope_of(instance.cls))
        found = classes.lookup(instance.cls, "__init__")
        if found and instance.arguments:
            construct_base(frame, Bound(force(found[1]), instance), instance.arguments)
        return frame.stores

    if instance.memo is None:
        instance.memo = {}
    return remember(instance.memo, "constructed", compute, {})


def construct_base(outer: Frame, callee: Value, arguments: Arguments) -> None:
    function = core(callee)
    if isinstance(function, Function) and not function.file.is_stub and LEDGER.specialised < _DEEPEST_DECORATION:
        arguments = arguments.after(callee.receiver) if isinstance(callee, Bound) else arguments
        frame = bound_frame(function, arguments, bind(function.signature, arguments.shape), False)
        frame.constructing, frame.stores = True, outer.stores
        LEDGER.specialised += 1
        finish(frame).release()
        LEDGER.specialised -= 1


def functions_at(scope: namespace.Namespace, offsets: list[int]) -> Iterator[Function]:
    """The functions and methods that hold any of the offsets."""
    for node in statements_in(scope.block):
        if isinstance(node, (FunctionDef, ClassDef)) and any(node.start <= offset < node.end for offset in offsets):
            if isinstance(node, FunctionDef):
                yield plain_function(scope, node)
            elif scope.owner is None:
                yield from functions_at(classes.class_of(scope, node).namespace, offsets)


def plain_function(scope: Scope, node: FunctionDef) -> Function:
    """The function as written, before its decorators."""
    if node not in scope.memo:
        scope.memo[node] = Function(scope, node)
    function: Function = scope.memo[node]
    return function


def result(function: Function, arguments: Arguments) -> Value:
    described = annotated.returned(function, arguments)
    is_described = (
        all(isinstance(m, (Instance, Type, Subclass, Items, Table)) for m in present(described))
        and described is not NONE
    )
    if function.file.is_stub or (
        is_described and not any(isinstance(m, Items) and m.kind == "callable" for m in members(described))
    ):
        return described
    returns = function.header.returns
    if returns is not None and function.package and function.file.text(returns) in _NO_RESULT:
        return UNKNOWN
    stubbed = annotated.stubbed(function, arguments)
    if stubbed is not NONE and all(isinstance(m, (Instance, Subclass)) for m in present(stubbed)):
        return stubbed
    found = _inferred(function, arguments)
    if isinstance(found, Missing) and function.name == "__getattr__":
        return found
    if isinstance(found, Raises) and isinstance(described, Unknown) and function.scope.owner is None:
        return found
    if any(isinstance(member, Unknown) for member in members(found)):
        fallback = described if not isinstance(described, Unknown) else stubbed
        if not isinstance(fallback, Unknown) and fallback is not NONE:
            return fallback
    if isinstance(found, Unknown) and function.package and not found.probe and found is not PARAMETER:
        return Unknown(f"the type that {function.name}() returns is not known", function.package)
    return found


def _inferred(function: Function, arguments: Arguments) -> Value:
    first = force(arguments.get(0)) if function.scope.owner and receiver_of(function) else None
    receiver = first if isinstance(first, (Instance, Type, Subclass)) else None
    values = arguments.values[bool(receiver) :]
    is_wrapper = isinstance(receiver, Instance) and receiver.is_wrapper
    if (
        is_wrapper
        or function.name == "__getattr__"
        or any(isinstance(value, (Function, Decorated, Descriptor, Type)) for value in values)
    ):
        return _specialised(function, arguments, _DEEPEST_DECORATION)
    alike = _any_like(receiver) if receiver else None
    key = alike and identity(alike)
    if not isinstance(function.scope, Frame):
        general = remember(
            function.memo, key, lambda: force(_returned(finish(open_frame(function, alike, PARAMETER)))), CYCLE
        )
        if isinstance(general, Unknown) and alike is not receiver and function.node.end - function.header.end < _GETTER:
            return _specialised(function, arguments, _DEEPEST_SPECIALISATION)
        if not (values or function.header.formals[bool(receiver) :]) or not _depends_on_arguments(general):
            return general

    def compute(watched: list[Value]) -> Value:
        found = _specialised(
            function, arguments.holding([alike, *watched] if alike else watched), _DEEPEST_SPECIALISATION
        )
        return join_all([_any_like(member) for member in members(found)])

    return shared(function.memo, (key, arguments.shape, LEDGER.specialised), values, compute, _is_final)


def _specialised(function: Function, arguments: Arguments, deepest: int) -> Value:
    if LEDGER.specialised >= deepest:
        return UNKNOWN
    LEDGER.specialised += 1
    try:
        binding = bind(function.signature, arguments.shape)
        return force(_returned(finish(bound_frame(function, arguments, binding, False))))
    finally:
        LEDGER.specialised -= 1


def _any_like(value: Value) -> Value:
    """An instance without what it was made with."""
    is_made = isinstance(value, Instance) and value.arguments is not None and not value.is_wrapper
    return classes.any_instance(value.cls, value.exact) if is_made and isinstance(value, Instance) else value


def _is_final(value: Value) -> bool:
    return all(
        isinstance(m, (Unknown, Const, Type, Subclass, External))
        or (isinstance(m, Instance) and not (m.is_wrapper or m.types))
        for m in members(value)
    )


def _depends_on_arguments(value: Value, depth: int = 0) -> bool:
    if isinstance(value, Union):
        known = [member for member in present(value) if member is PARAMETER or not isinstance(member, Unknown)]
        return len(known) == len(present(value)) > 1 or any(_depends_on_arguments(member, depth) for member in known)
    if isinstance(value, (Items, Table)):
        parts = value.items if isinstance(value, Items) else (*value.entries.values(), value.rest or NONE)
        return depth < 2 and len(parts) < 12 and any(_depends_on_arguments(force(part), depth + 1) for part in parts)
    if isinstance(value, Instance):
        return value.is_wrapper
    return value is PARAMETER or isinstance(value, (Function, Decorated, Partial, Descriptor))
