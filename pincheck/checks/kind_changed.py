"""kind-changed: an attribute is still there, but can no longer be used this way.

A property became a method, so reading it gives the method and not its value. Or a method became a property whose
value cannot be called. Or a property has no setter, so assigning to it raises `AttributeError`. Or a function became
a coroutine, so a call whose result is dropped no longer does anything.
"""

from pincheck.checks._uses import Objection, found
from pincheck.flow import classes
from pincheck.flow.objects import Bound, Function, Instance, core
from pincheck.flow.values import Const, Items, force, members
from pincheck.model.finding import Finding
from pincheck.python.nodes import Evaluate, FunctionDef
from pincheck.python.walk import last_name, statements_in
from pincheck.uses.use import Invocation, Reference, Store

CODE = "kind-changed"
_NOT_CALLABLE = ("bool", "bytes", "dict", "float", "int", "list", "set", "str", "tuple")


def check_store(use: Store) -> Objection | None:
    receiver = use.receiver
    hit = classes.lookup(receiver.cls, use.attribute) if isinstance(receiver, Instance) else None
    if not (hit and isinstance(receiver, Instance) and isinstance(owner := hit[0], classes.Class) and owner.package):
        return None
    nodes = [site.statement for site in owner.namespace.sites.get(use.attribute, ())]
    marks = [[last_name(mark) for mark in node.decorators] if isinstance(node, FunctionDef) else [] for node in nodes]
    if marks != [["property"]] or owner.file.is_stub or classes.lookup(receiver.cls, "__setattr__"):
        return None
    doubt = "" if receiver.exact else "a subclass may let it be set"
    return Objection("AttributeError", lambda: found(use, CODE, "error", f"{use.symbol} cannot be assigned to"), doubt)


def _is_method(use: Reference) -> bool:
    value = force(use.member.value)
    return use.member.getter is None and isinstance(value, Bound) and isinstance(value.function, Function)


def _gives_data(use: Reference) -> bool:
    """Whether it is a property, and is not seen to give something to call."""
    getter = core(use.member.getter) if use.member.getter else None
    return isinstance(getter, Function) and not any(
        isinstance(m, Bound | Function) for m in members(force(use.member.value))
    )


def check(then: Reference, now: Reference) -> Finding | None:
    function = now.frame.function
    if function and now.frame.file.mentions("callable", function.node.start, function.node.end):
        return None
    if now.is_invoked:
        getter = core(now.member.getter) if now.member.getter else None
        returns = getter.header.returns if isinstance(getter, Function) else None
        is_plain = last_name(returns).lower() in _NOT_CALLABLE or (
            getter is not None and isinstance(force(now.member.value), Const)
        )
        message = (
            f"{now.symbol} is now a property, and its value cannot be called" if is_plain and _is_method(then) else ""
        )
    else:
        message = (
            f"{now.symbol} is now a method, and this does not call it" if _gives_data(then) and _is_method(now) else ""
        )
    return found(now, CODE, "error", message) if message else None


def check_call(then: Invocation, now: Invocation) -> Finding | None:
    old, new = (use.trace.target for use in (then, now))
    if not (isinstance(old, Function) and isinstance(old.node, FunctionDef) and isinstance(new, Function)):
        return None
    is_turned = (
        isinstance(new.node, FunctionDef) and new.node.is_async and not (old.node.is_async or old.node.decorators)
    )
    block = now.frame.function.body if now.frame.function else now.frame.file.outline.statements
    is_dropped = is_turned and any(isinstance(s, Evaluate) and s.value is now.node for s in statements_in(block))
    if not is_dropped or now.trace.presumed or not isinstance(now.trace.result, Items):
        return None
    return found(now, CODE, "error", f"{now.name}() is now a coroutine, so without `await` it does not run")
