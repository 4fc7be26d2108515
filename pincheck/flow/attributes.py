"""Reads an attribute of any value."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from pincheck.flow import annotations as annotated
from pincheck.flow import bodies, calls, classes, containers, declared, intrinsics, modules, operators
from pincheck.flow.memo import remember
from pincheck.flow.objects import (
    Arguments,
    Bound,
    Decorated,
    Descriptor,
    Function,
    Instance,
    Member,
    Missing,
    Native,
    Subclass,
    Super,
    Type,
    core,
)
from pincheck.flow.trace import Raises
from pincheck.flow.values import (
    CYCLE,
    NONE,
    PARAMETER,
    PROBE,
    UNKNOWN,
    Const,
    External,
    Items,
    Lazy,
    Settle,
    Table,
    Union,
    Unknown,
    Value,
    force,
    inferred,
    join,
    join_all,
    members,
    present,
)
from pincheck.model.signature import Signature

MAYBE_OTHER = "the receiver may be another one"
FORWARDS = "a __getattr__ asks another object for it"
MAYBE_SUBCLASS = "a subclass may have it"
_VERSION_PARTS = ("major", "minor", "micro")
_NOTHING, _IN_CYCLE = Member(UNKNOWN), Member(CYCLE)


def value(receiver: Value, name: str, how: Settle) -> Value:
    if how is not force and isinstance(receiver, (Instance, Subclass, Super, Union)):
        if name.isupper() and isinstance(receiver, (Instance, Subclass)) and receiver.package:
            found = classes.lookup(receiver.cls, name)
            if (
                found
                and isinstance(known := how(found[1]), Items)
                and not any(name in c.stores for c in classes.ancestors(receiver.cls))
            ):
                return known
        return operators.vague(receiver)
    return find(receiver, name).value


def find(receiver: Value, name: str) -> Member:
    if type(receiver) is Instance:
        if receiver.memo is None:
            receiver.memo = {}
        return remember(receiver.memo, name, partial(_of_instance, receiver, name), _IN_CYCLE)
    if isinstance(receiver, Unknown):
        return _NOTHING if type(receiver) is Missing else Member(receiver, receiver.package)
    if isinstance(receiver, modules.Module):
        return receiver.member(name)
    if isinstance(receiver, External):
        return Member(intrinsics.external(receiver, name))
    if isinstance(receiver, (Type, Subclass)):
        cls = receiver.cls if isinstance(receiver, Subclass) else receiver
        return remember(
            cls.memo, ("attribute", name, cls is receiver), partial(_of_class, receiver, cls, name), _IN_CYCLE
        )
    if isinstance(receiver, Union):
        return _of_union(receiver, name)
    if isinstance(receiver, Super):
        return _of_super(receiver, name)
    if isinstance(receiver, Const) and not isinstance(receiver.value, str):
        return Member(
            operators.fold(lambda known: getattr(known, name), receiver)
            if receiver.probe and name[:1] != "_"
            else UNKNOWN
        )
    if isinstance(receiver, (Table, Items, Const)):
        if (
            isinstance(receiver, Items)
            and name in _VERSION_PARTS[: len(receiver.items)]
            and containers.is_probe(receiver)
        ):
            return Member(receiver.items[_VERSION_PARTS.index(name)])
        return Member(containers.Method(receiver, name))
    if isinstance(receiver, Decorated) and isinstance(receiver.outer, (Instance, Type)):
        found = find(receiver.outer, name)
        return _NOTHING if isinstance(found.value, Missing) else found
    if name in ("__code__", "__defaults__", "__signature__", "__annotations__", "__kwdefaults__") and receiver.package:
        return Member(operators.as_probe(UNKNOWN))
    if name == "__name__" and isinstance(function := core(receiver), Function):
        return Member(Const(function.name))
    return Member(core(receiver)) if name in ("__func__", "__wrapped__") else _NOTHING


def along(start: Value, names: Iterable[str]) -> Value:
    """What reading each of the attributes in turn gives."""
    for name in names:
        start = force(find(start, name).value)
    return start


def special(instance: Instance, name: str) -> Value:
    """A special method, which Python looks up on the class alone."""
    found = classes.lookup(instance.cls, name)
    return UNKNOWN if found is None else _bound(found[0], force(found[1]), instance, instance.cls)


def _of_union(receiver: Union, name: str) -> Member:
    found = [find(member, name) for member in present(receiver)]
    having = [member for member in found if not isinstance(member.value, Missing)]
    first = next((member for member in (*having, *found) if member.package and member.owner), None)
    if first is not None and isinstance(first.value, Missing):
        if any(member.owner for member in having):
            return _NOTHING
        doubts = [member.value.doubt if isinstance(member.value, Missing) else MAYBE_OTHER for member in found]
        missing = Missing(first.value.owner, name, first.package, next(filter(None, doubts), ""))
        return Member(missing, first.package, first.symbol, first.owner)
    joined = join_all([member.value for member in having])
    return (
        Member(joined, first.package, first.symbol, first.owner)
        if first
        else Member(joined, next((m.package for m in having if m.package), ""))
    )


def _of_super(receiver: Super, name: str) -> Member:
    instance = receiver.receiver
    cls = (
        instance.cls
        if isinstance(instance, (Instance, Subclass))
        else instance
        if isinstance(instance, Type)
        else receiver.owner
    )
    cls = cls if classes.inherits(cls, receiver.owner) else receiver.owner
    found = classes.lookup(cls, name, receiver.owner)
    if found is None:
        if name == "__init__" and isinstance(instance, Instance) and instance.exact and receiver.owner.package:
            return Member(Native(receiver.owner.symbol, receiver.owner.package, [Signature(())]))
        is_own = name.startswith("__") or not classes.package_of(cls)
        return _NOTHING if is_own else _missing(receiver, cls, name, "another base may have it")
    target = instance if isinstance(instance, Instance) else None
    holder = instance if isinstance(instance, (Type, Subclass)) else Subclass(cls)
    target = target or (None if isinstance(instance, (Type, Subclass)) else classes.any_instance(cls))
    bound = _bound(found[0], force(found[1]), None if name == "__new__" else target, holder)
    return _member(bound, found[0], cls, name)


def _member(found: Value, owner: Value, cls: Type, name: str, getter: Value | None = None) -> Member:
    if type(found) is Missing:  # The class binds this name, to a read that may fail where it is written.
        found = UNKNOWN
    if not isinstance(owner, Type):
        return Member(found, found.package)
    named = cls if cls.package else owner
    is_standard = not (owner.package or owner.provider.is_project)
    return Member(
        found, classes.package_of(cls) if is_standard else owner.package, f"{named.symbol}.{name}", cls, getter=getter
    )


def _missing(receiver: Value, cls: Type, name: str, doubt: str) -> Member:
    base = next((entry for entry in classes.order(cls) if isinstance(entry, Type) and entry.package), cls)
    return Member(Missing(receiver, name, base.package, doubt), base.package, f"{base.symbol}.{name}", cls)


def _of_class(receiver: Type | Subclass, cls: Type, name: str) -> Member:
    if name in ("__name__", "__qualname__"):
        return Member(Const(cls.symbol.rpartition(".")[2]) if cls is receiver else UNKNOWN)
    if name == "__dict__" and cls is receiver and cls.package:
        return Member(PROBE)
    found = classes.lookup(cls, name)
    if found is not None:
        owner, raw = found
        if name == "__init__" and isinstance(owner, declared.DeclaredClass):
            raw = Unknown("a compiled method is called through its class", owner.package)
        if isinstance(owner, classes.Class) and isinstance(raw, (Const, Table, Items)) and not classes.is_enum(cls):
            raw = raw if cls is receiver and not isinstance(raw, Table) and raw is not NONE else _changeable(raw)
        return _member(Lazy(lambda how: _bound(owner, how(raw), None, receiver)), owner, cls, name)
    meta = classes.metaclass_of(cls)
    if (
        isinstance(meta, Type)
        and not hasattr(object, name)
        and (on_meta := classes.lookup(meta, name))
        and isinstance(on_meta[0], Type)
        and on_meta[0].package
    ):
        return _member(
            inferred(lambda: _bound(on_meta[0], force(on_meta[1]), classes.any_instance(meta), meta)),
            on_meta[0],
            cls,
            name,
        )
    if hasattr(type, name) or _is_special(name) or any(name in entry.stores for entry in classes.ancestors(cls)):
        return _NOTHING
    return _missing(
        receiver, cls, name, classes.doubt(cls, name) or ("" if cls is receiver and cls.package else MAYBE_SUBCLASS)
    )


def _changeable(known: Value) -> Value:
    """Data on a class or an instance may be replaced by code that is not seen."""
    return join(known, UNKNOWN) if all(isinstance(m, Const) for m in members(known)) else containers.blurred(known)


def _bound(owner: Value, raw: Value, instance: Instance | None, holder: Value) -> Value:
    if isinstance(raw, Union):
        return join_all([_bound(owner, member, instance, holder) for member in raw.members])
    if isinstance(raw, Descriptor):
        if raw.kind == "staticmethod":
            return raw.function
        if raw.kind == "classmethod":
            return Bound(raw.function, holder)
        function = core(raw)
        if instance is None or not isinstance(function, Function):
            return UNKNOWN
        return inferred(lambda: calls.invoke(function.scope.module.session, raw.function, Arguments([instance]), None))
    if isinstance(raw, Function) or (isinstance(raw, Decorated) and isinstance(core(raw), Function)):
        return Bound(raw, instance) if instance and not classes.is_interface(owner) else raw
    if isinstance(raw, Type) and isinstance(holder, Subclass) and isinstance(owner, classes.Class):
        return raw if isinstance(raw, classes.Class) and raw.scope is owner.namespace else Subclass(raw, is_likely=True)
    if isinstance(raw, declared.Method) and instance is None:
        return Unknown("a compiled method is called through its class", raw.package)
    if (
        isinstance(raw, Instance)
        and any("__get__" in c.namespace.sites for c in classes.ancestors(raw.cls))
        and isinstance(raw.cls, classes.Class)
    ):
        session, arguments = raw.cls.scope.module.session, Arguments([instance or NONE, holder])
        return inferred(lambda: calls.invoke(session, force(special(raw, "__get__")), arguments, None))
    if isinstance(owner, classes.Class) and isinstance(raw, (Const, Items, Unknown)) and classes.is_enum(owner):
        member = Instance(owner, True)
        member.constant = raw
        return member
    return raw


def _of_instance(instance: Instance, name: str) -> Member:
    cls = instance.cls
    if name == "__class__":
        return Member(cls if instance.exact else Subclass(cls))
    found = classes.lookup(cls, name)
    writers = [entry for entry in classes.ancestors(cls) if name in entry.stores]
    if found is None and not writers:
        return _fallback(instance, name)
    holder = cls if instance.exact else Subclass(cls)
    if found is not None:
        raw = force(found[1]) if not writers or isinstance(found[0], Type) else UNKNOWN
        is_property = isinstance(raw, Descriptor) and raw.kind == "property"
        if (
            is_property
            or (not writers and not isinstance(raw, (Const, Table, Items, Instance)))
            or (isinstance(raw, Unknown) and not writers)
        ):
            getter = Bound(raw.function, instance) if isinstance(raw, Descriptor) and is_property else None
            return _member(
                _or_stub(_bound(found[0], raw, instance, holder), found[0], name), found[0], cls, name, getter
            )
    owner = writers[0] if found is None or not isinstance(found[0], Type) else found[0]
    data = inferred(lambda: _data(instance, name, found, writers, holder))
    return _member(_or_stub(data, owner, name), owner, cls, name)


def _or_stub(value: Value, owner: Value, name: str) -> Value:
    """A stub that describes an attribute spares its inference."""
    if isinstance(value, Bound) or not isinstance(owner, classes.Class) or not owner.scope.module.location.stub:
        return value

    def compute() -> Value:
        stub = classes.twin(owner)
        described = force(find(classes.any_instance(stub), name).value) if stub else UNKNOWN
        return value if any(isinstance(member, Unknown) for member in members(described)) else described

    return inferred(compute)


def _data(
    instance: Instance, name: str, found: tuple[Value, Value] | None, writers: list[classes.Class], holder: Value
) -> Value:
    shared = classes.any_instance(instance.cls, instance.exact)
    on_class = [_bound(found[0], force(found[1]), instance, holder)] if found and isinstance(found[0], Type) else []
    for entry in classes.ancestors(instance.cls):
        if (node := entry.annotation(name)) is not None:
            described = force(annotated.declared(entry.namespace, node, instance, entry))
            if not isinstance(described, Unknown):
                return _bound(entry, described, instance, holder) if isinstance(described, Instance) else described
            break

    def compute() -> list[Value]:
        functions = [f for entry in writers[:3] for f in bodies.functions_at(entry.namespace, entry.stores[name])]
        return [force(stored) for function in functions for stored in bodies.stores(function).get(name, ())]

    stored = remember(shared.cls.memo, ("stored", name), compute, [CYCLE]) if writers else []
    if (
        instance.arguments is not None
        and isinstance(instance.cls, classes.Class)
        and any(isinstance(m, Unknown) for v in stored for m in members(v))
    ):
        own = [force(value) for value in bodies.constructed(instance).get(name, ())]
        stored = own if own and len(own) >= len(stored) else stored
    values = [force(value) for value in (*stored, *on_class)]
    if writers and any(isinstance(value, Bound) for value in on_class):
        values.append(UNKNOWN)
    joined = _changeable(join_all([value for value in values if value is not CYCLE or len(values) == 1]))
    package = writers[0].package if writers else found[0].package if found else ""
    is_vague = all(isinstance(m, Unknown) for m in present(joined)) and joined is not PARAMETER
    return Unknown(f"the type of the attribute {name} is not known", package) if is_vague and package else joined


def _is_special(name: str) -> bool:
    """Python's own, or a private name as Python mangles it."""
    return name.startswith("_") and "__" in name


def _fallback(instance: Instance, name: str) -> Member:
    """No class binds the name."""
    cls = instance.cls
    if hasattr(object, name) or _is_special(name) or not classes.package_of(cls):
        return _NOTHING
    doubt = classes.doubt(cls, name) or ("" if instance.exact and cls.package else MAYBE_SUBCLASS)
    hook = classes.lookup(cls, "__getattr__")
    function = core(force(hook[1])) if hook else None
    if isinstance(function, Function):
        result = force(bodies.result(function, Arguments([instance, Const(name)])))
        text = function.file.text(function.node)
        if isinstance(result, Missing):
            return _missing(instance, cls, name, FORWARDS)
        if any(isinstance(member, Bound) for member in members(result)):
            return Member(result, result.package, f"{cls.symbol}.{name}", cls)
        if isinstance(result, Raises):
            return _missing(instance, cls, name, doubt)
        if (
            "getattr(" in text.replace("__getattr__(", "")
            or name in text
            or not ("AttributeError" in text or "__getattribute__" in text)
            or not isinstance(result, (Unknown, Union))
        ):
            return Member(
                result
                if not isinstance(result, (Unknown, Union))
                else Unknown(f"{cls.symbol} has a __getattr__", function.package),
                function.package,
            )
        doubt = f"{cls.symbol} has a __getattr__"
    elif hook is not None and not isinstance(cls, declared.DeclaredClass):
        return Member(Unknown(f"{cls.symbol} has a __getattr__", classes.package_of(cls)), classes.package_of(cls))
    return _missing(instance, cls, name, doubt)
