"""What a name stands for at a revision, as plain definitions."""

from collections import deque
from collections.abc import Iterator

from msgspec.structs import replace

from pincheck.flow import attributes, classes, containers, declared, modules
from pincheck.flow.objects import Arguments, Bound, Function, Instance, Missing, Native, Partial, Type, core
from pincheck.flow.session import Session
from pincheck.flow.trace import Place
from pincheck.flow.values import Unknown, Value, force
from pincheck.model.definition import Definition, DefinitionKind
from pincheck.model.signature import Kind, Signature
from pincheck.python.nodes import Import
from pincheck.uses.following import follow

_ANY_ARGUMENTS = Arguments([], {}, more_positional=True, more_keywords=True)


def value_of(session: Session, symbol: str) -> Value:
    """A method comes bound to an instance, so that `self` is left out."""
    parent, _, name = symbol.rpartition(".")
    if not parent:
        return session.top(symbol)
    owner = session.resolve(parent)
    if isinstance(owner, Type) and not classes.is_enum(owner):
        owner = classes.any_instance(owner, True)
    return force(attributes.find(owner, name).value)


def callees_of(session: Session, value: Value) -> list[Place]:
    """Each function of a pinned package that a call of the value may reach."""
    return follow(session, value, _ANY_ARGUMENTS).reached


def parameter_of(session: Session, value: Value, name: str) -> Place | None:
    """The outermost parameter of that name that a call of the value may reach."""
    places = (
        Place(place.callee, place.signature, index, place.skipped)
        for place in callees_of(session, value)
        for index, parameter in enumerate(place.signature.parameters)
        if parameter.label == name
    )
    return next(places, None)


def signatures_of(session: Session, value: Value) -> tuple[Signature, ...]:
    trace = follow(session, value, _ANY_ARGUMENTS)
    wanted = getattr(trace.target, "symbol", "")
    places = [place for place in trace.reached if place.callee.symbol == wanted]
    if isinstance(value, Bound) and isinstance(core(value), Function):  # A wrapper passes `self` as any argument.
        places = [replace(place, skipped=place.skipped or 1) for place in places]
    return tuple(dict.fromkeys(place.visible for place in places))


def definition_of(session: Session, symbol: str) -> Definition | None:
    value = value_of(session, symbol)
    owner = session.resolve(symbol.rpartition(".")[0]) if "." in symbol else None
    inner = core(value)
    if isinstance(value, Missing) or (owner is None and not value.package):
        return None
    if isinstance(value, modules.Module):
        return Definition("module")
    if isinstance(value, Type):
        is_enum = classes.is_enum(value) or (
            isinstance(value, declared.DeclaredClass) and value.definition.kind == "enum"
        )
        bases = tuple(base.symbol for base in value.bases() if isinstance(base, Type))
        span = value.file.span(value.node.start, value.node.start) if isinstance(value, classes.Class) else None
        return Definition(
            "enum" if is_enum else "class", () if is_enum else signatures_of(session, value), bases, span=span
        )
    if isinstance(inner, Function | Native | Partial):
        is_method = isinstance(value, declared.Method) or (
            isinstance(value, Bound) and isinstance(value.receiver, Instance)
        )
        kind: DefinitionKind = "method" if is_method else "static" if isinstance(owner, Type) else "function"
        signatures = signatures_of(session, value)
        return Definition(kind, signatures, span=signatures[0].span if signatures else None)
    if isinstance(value, Unknown) and (
        not isinstance(owner, modules.Module | Type) or symbol.rpartition(".")[2] not in names_in(owner)
    ):
        return None
    known = containers.constant(value.constant if isinstance(value, Instance) and value.constant else value)
    return Definition(
        "property" if isinstance(owner, Type) and known is containers.OPAQUE else "constant",
        tuple(filter(_names_some, signatures_of(session, value))) if isinstance(value, Instance) else (),
        type=value.cls.symbol if isinstance(value, Instance) else "",
        value=None if known is containers.OPAQUE else repr(known),
    )


def _names_some(signature: Signature) -> bool:
    """An object that takes any call passes it on to something else."""
    return [p.kind for p in signature.parameters] != [Kind.VAR_POSITIONAL, Kind.VAR_KEYWORD]


def definitions_below(session: Session, symbol: str, *, once: bool = False) -> Iterator[tuple[str, Definition]]:
    """The name itself, and for a module the public names in it, in its classes and in its submodules.

    With `once`, the shortest names come first, a class is entered under one name only, and what a module only
    imports is left out, unless it is a function or class that has no other name.
    """
    top = session.top(symbol.partition(".")[0]).package
    pending, seen, met = deque([symbol]), set[Value](), set[Value]()
    while pending:
        name = pending.pop()
        value = value_of(session, name)
        is_met = once and isinstance(core(value), Function | Type) and core(value) in met
        if once and (is_met or not isinstance(core(value), Function | Native | Type)) and _is_borrowed(session, name):
            continue
        met.add(core(value))
        is_own = value.package == top and not (
            isinstance(value, modules.Module) and name != value.symbol != symbol and not value.location.is_binary
        )
        is_foreign = not is_own and (isinstance(value, modules.Module) or hasattr(core(value), "symbol"))
        if (name != symbol and is_foreign) or (definition := definition_of(session, name)) is None:
            continue
        yield name, definition
        is_entered = isinstance(value, modules.Module) or (isinstance(value, Type) and name != symbol)
        if is_entered and not is_met and value not in seen and isinstance(value, modules.Module | Type):
            seen |= {value} if isinstance(value, modules.Module) or name.count(".") > 8 else set()
            inner = [
                each for each in names_in(value) if not each.startswith("_") and each not in name.split(".")[-3:-1]
            ]
            (pending.extendleft if once else pending.extend)(f"{name}.{each}" for each in sorted(inner, reverse=True))


def _is_borrowed(session: Session, name: str) -> bool:
    """Whether a module inside a package imports it."""
    holder, _, last = name.rpartition(".")
    owner = session.resolve(holder) if "." in holder else None
    if not isinstance(owner, modules.Module) or owner.location.folders or not owner.source:
        return False
    return any(isinstance(site.statement, Import) for site in owner.source.sites.get(last, ()))


def names_in(owner: modules.Module | Type) -> list[str]:
    if isinstance(owner, Type):
        return list(
            dict.fromkeys(name for entry in classes.order(owner) if isinstance(entry, Type) for name in entry.names())
        )
    children = (
        path[len(folder) + 1 :].removesuffix("/__init__.py").removesuffix(".py")
        for provider, folder in owner.location.folders
        for path in provider.python_paths
        if path.startswith(f"{folder}/")
    )
    return list(
        dict.fromkeys([*owner.names(), *(name for name in children if name.isidentifier() and name != "tests")])
    )
