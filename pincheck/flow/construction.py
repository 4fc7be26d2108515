"""Calls a class."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pincheck.flow import calls, classes, declared, intrinsics
from pincheck.flow import session as sessions
from pincheck.flow.objects import Arguments, Bound, Descriptor, Function, Instance, Native, Subclass, Type, core
from pincheck.flow.trace import Raised, Raises, Rejection, Trace
from pincheck.flow.values import UNKNOWN, External, Unknown, Value, force
from pincheck.model.signature import Signature
from pincheck.python.nodes import Call, Exit, Expression
from pincheck.python.origins import Locals
from pincheck.python.walk import dotted, last_name, statements_in

if TYPE_CHECKING:
    from pincheck.flow.session import Session


def construct(session: Session, callee: Type | Subclass, arguments: Arguments, trace: Trace | None) -> Value:
    cls = callee.cls if isinstance(callee, Subclass) else callee
    if trace is None:
        if (name := sessions.idiom(cls)) in intrinsics.KNOWN:
            return intrinsics.call(session, name, arguments, None, force)
        if classes.is_metaclass(cls):
            return UNKNOWN
        new = classes.lookup(cls, "__new__") if isinstance(cls, classes.Class) and _has_new(cls) else None
        made = Instance(cls, cls is callee and new is None, (), arguments)
        is_source = isinstance(cls, classes.Class) and bool(arguments.values)
        made.is_wrapper = is_source and any(
            "__call__" in c.namespace.sites or "__get__" in c.namespace.sites for c in classes.ancestors(cls)
        )
        return made
    instance = classes.any_instance(cls, cls is callee)
    if isinstance(cls, classes.Class) and cls.deprecation and not trace.undecided:
        trace.deprecations.append(cls.deprecation)
    if doubt := _doubt(cls):
        trace.hand_on(arguments)
    with calls.doubting(
        trace,
        doubt
        or (calls.MAYBE_SUBCLASS if isinstance(callee, Subclass) and (trace.depth or not callee.is_likely) else ""),
    ):
        result = _initialise(session, cls, instance, arguments, trace)
        if cls is callee and not isinstance(result, Raises) and (names := classes.abstract_methods(cls)):
            owner = Native(cls.symbol, next(entry.package for entry in classes.order(cls) if entry.package), ())
            trace.target = trace.target or owner
            return Raises(
                [
                    Raised(
                        "TypeError", Rejection(owner, Signature(()), None, None, "", trace.doubt, abstract=tuple(names))
                    )
                ]
            )
    return result if isinstance(result, Raises) else instance


def _has_new(cls: Type) -> bool:
    return any("__new__" in entry.namespace.sites for entry in classes.ancestors(cls))


def _all_allocations(cls: Type, new: Function) -> set[bool]:
    """One that seems to allocate may only ask the next in line."""
    found, owner = _allocations(new), new.scope.owner
    later = classes.lookup(cls, "__new__", owner) if True in found and owner in classes.order(cls) else None
    following = core(force(later[1])) if later else None
    if later and isinstance(following, Function) and following.scope.owner is later[0] and not following.file.is_stub:
        return found - {True} | _all_allocations(cls, following)
    return found


def _allocations(new: Function) -> set[bool]:
    """For each way out of a `__new__`, whether it gives a fresh instance of the class that was called."""
    known, own = Locals(new.body), new.header.formals[0].name if new.header.formals else "cls"
    exits = [each for each in statements_in(new.body) if isinstance(each, Exit) and each.keyword == "return"]
    found = {_is_allocation(list(known.chain(each.value))[-1] if each.value else None, own) for each in exits}
    return found | {False} if f" {own} = " in new.file.text(new.node) else found


def _is_allocation(node: Expression | None, cls: str) -> bool:
    first = node.arguments[0] if isinstance(node, Call) and node.arguments else None
    return last_name(node) == "__new__" and first is not None and (bool(first.stars) or dotted(first.value) == cls)


def _doubt(cls: Type) -> str:
    for entry in classes.ancestors(cls):
        if entry.opaque:
            return f"the decorator {entry.opaque[0]} is not understood"
    meta = classes.metaclass_of(cls)
    if isinstance(meta, Type):
        rewrites = any(
            "__call__" in m.namespace.sites or _rewrites(m, "__new__", "__init__") for m in classes.ancestors(meta)
        )
        if rewrites:
            return f"its metaclass {meta.symbol} may change its constructor"
    elif meta is not None and not (isinstance(meta, External) and meta.symbol.startswith(("abc.", "builtins."))):
        return "its metaclass cannot be read"
    return (
        "a base may change its constructor"
        if any(_rewrites(c, "__init_subclass__") for c in classes.ancestors(cls))
        else ""
    )


def _rewrites(cls: classes.Class, *methods: str) -> bool:
    nodes = [site.statement for name in methods for site in cls.namespace.sites.get(name, ())]
    return any(
        cls.file.data.find(text, node.start, node.end) >= 0
        for node in nodes
        for text in (b".__init__ =", b'__init__"', b"__init__'")
    )


def _initialise(session: Session, cls: Type, instance: Instance, arguments: Arguments, trace: Trace) -> Value:
    if classes.is_enum(cls):
        calls.lose(trace, arguments)
        return UNKNOWN
    new = classes.lookup(cls, "__new__") if _has_new(cls) else None
    allocations: set[bool] = set()
    if new is not None:
        allocator = force(new[1])
        allocator = allocator.function if isinstance(allocator, Descriptor) else allocator
        target = trace.target
        result = calls.invoke(session, Bound(allocator, cls), arguments, trace)
        if isinstance(result, Raises):
            return result
        function = core(allocator)
        if isinstance(function, Function):
            trace.target = target if function.has_stars and classes.lookup(cls, "__init__") else trace.target
            allocations = _all_allocations(cls, function)
    found = classes.lookup(cls, "__init__")
    if found is None:
        if (
            new is not None
            or not all(isinstance(entry, Type) for entry in classes.order(cls))
            or not cls.package
            or isinstance(cls, declared.DeclaredClass)
            or classes.ancestors(cls)[0].file.is_stub
        ):
            return UNKNOWN
        return calls.invoke(session, Native(cls.symbol, cls.package, [Signature(())]), arguments, trace)
    method = force(found[1])
    if isinstance(method, (Unknown, Native)) and new is not None:
        return UNKNOWN
    doubt = "`__new__` may give another object" if False in allocations else ""
    if doubt and True in allocations:  # With one that never allocates, history settles nothing.
        trace.presumed.add("__new__")
    with calls.doubting(trace, doubt, "__new__" if doubt else ""):
        return calls.invoke(
            session, method if isinstance(method, (Native, Unknown)) else Bound(method, instance), arguments, trace
        )
