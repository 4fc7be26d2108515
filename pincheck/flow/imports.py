"""What an import statement binds."""

from __future__ import annotations

from pincheck.flow import attributes, containers, declared, modules
from pincheck.flow.frame import Scope
from pincheck.flow.memo import remember
from pincheck.flow.objects import Member, Missing
from pincheck.flow.values import UNKNOWN, External, Items, Lazy, Unknown, Value, force, peek
from pincheck.python.nodes import Import


class Imported(Lazy):
    """Keeps the name by which the caller knows a value."""

    __slots__ = ("symbol",)

    def __init__(self, scope: Scope, node: Import) -> None:
        # `import a.b` binds `a`, whose other names are still checked when `b` is missing.
        is_dotted = "." in node.module and not (node.name or node.alias)
        super().__init__(lambda _: _usable(_top(scope, node.binds) if is_dotted else bound(scope, node).value))
        self.symbol = (
            ""
            if node.level
            else ".".join(filter(None, (node.module, node.name)))
            if node.name or node.alias
            else node.binds
        )


def _usable(value: Value) -> Value:
    """A failed import is one fault, and the uses of its name are not more."""
    return Missing(value.owner, value.name, "", value.doubt, value.exception) if isinstance(value, Missing) else value


def module_of(scope: Scope, node: Import) -> Value:
    """The module that the statement names."""
    return remember(scope.module.memo, node, lambda: _module_of(scope, node), UNKNOWN)


def _module_of(scope: Scope, node: Import) -> Value:
    parts = node.module.split(".") if node.module else []
    value = _parent(scope.module, node.level) if node.level else _top(scope, parts.pop(0) if parts else "")
    return descend(value, parts)


def descend(value: Value, parts: list[str]) -> Value:
    for name in parts:
        if isinstance(value, modules.Module):
            value = value.submodule(name) or _not_a_file(value, name)
        elif not isinstance(value, Missing):
            value = force(attributes.find(value, name).value)
    return value


def _not_a_file(parent: modules.Module, name: str) -> Value:
    """Compiled submodules, and modules put in `sys.modules` by hand, have no file."""
    member = parent.member(name).value
    source = parent.source.file if parent.source else None
    aliases = source is not None and (b"sys.modules" in source.data or b"meta_path" in source.data)
    if not isinstance(member, Missing) and (aliases or not parent.location.folders):
        return force(member)
    doubt = parent.doubt if parent.location.is_namespace or parent.hidden else ""
    if aliases or not (parent.location.folders or parent.declarations) or parent.provider.is_project:
        doubt = modules.DYNAMIC
    elif not parent.provider.is_built:
        doubt = doubt or "a build may generate it"
    return Missing(parent, name, parent.package, doubt, "ModuleNotFoundError")


def _top(scope: Scope, name: str) -> Value:
    module, session = scope.module, scope.module.session
    if module.provider.is_project and (near := session.world.beside(scope.file.path, name)):
        return session.module(near)
    return session.top(name)


def _parent(module: modules.Module, level: int) -> Value:
    session, location = module.session, module.location
    up = level - bool(location.folders)
    if up == 0:
        return module
    if module.provider.is_project:
        parts = location.base.split("/")
        return session.module(session.world.of_folder("/".join(parts[:-up]))) if up <= len(parts) else UNKNOWN
    names = location.name.split(".")[:-up]
    if not names:
        return UNKNOWN
    top = session.top(names[0]) if module.package else session.standard(names[0])
    return descend(top, names[1:])


def bound(scope: Scope, node: Import) -> Member:
    module = module_of(scope, node)
    if isinstance(module, Missing):
        owner = getattr(module.owner, "symbol", "")
        return Member(module, module.package, owner if owner == module.name else f"{owner}.{module.name}", module.owner)
    if node.name and node.name != "*":
        if module is scope.module and isinstance(module, modules.Module) and (child := module.submodule(node.name)):
            return Member(child, child.package, f"{module.symbol}.{node.name}", module)
        member = attributes.find(module, node.name)
        if isinstance(member.value, Missing):
            missing = Missing(member.value.owner, node.name, member.package, member.value.doubt, "ImportError")
            return Member(missing, member.package, member.symbol, member.owner)
        return member
    value = module if node.alias or node.name else _top(scope, node.binds)
    return Member(
        value,
        module.package,
        getattr(module, "symbol", node.module),
        module if isinstance(module, modules.Module) else None,
    )


def starred(scope: Scope, node: Import, name: str) -> Value | None:
    """What a star import binds the name to, if it does."""
    module = force(module_of(scope, node))
    if not isinstance(module, modules.Module) or module is scope.module or not _might_have(module, name):
        return _standard(scope, module, name)
    exported = _exported(module)
    if exported is not None and name in exported[0]:
        value = module.member(name).value
        return None if isinstance(value, Missing) and not value.doubt else value
    if (exported is not None and exported[1]) or name.startswith("_"):
        return None
    inner = module.source or (None if module.declarations else module.stub)
    if inner:
        return module.variable(inner, name) or (module.submodule(name) if module.location.folders else None)
    value = module.member(name).value
    return None if isinstance(value, Missing) or (module.hidden and isinstance(force(value), Unknown)) else value


def _standard(scope: Scope, module: Value, name: str) -> Value | None:
    if not isinstance(module, External) or module.symbol.partition(".")[0] == "builtins":
        return None
    stub = None if name.startswith("_") else scope.module.session.standard(module.symbol)
    if isinstance(stub, modules.Module) and stub.stub and stub.stub.lookup(name) is not None:
        return External(f"{module.symbol}.{name}")
    return None


def _might_have(module: modules.Module, name: str) -> bool:
    """Searching bytes spares most modules of a large package from being parsed."""
    location = module.location
    if not location.source or module.provider.is_project or location.folders:
        return True
    module.session.note(module.package, location.source)
    data = module.provider.file(location.source).data
    return name.encode() in data or b"import *" in data


def _exported(module: modules.Module) -> tuple[set[object], bool] | None:
    """The names in `__all__`, and whether that is all of them."""

    def compute() -> tuple[set[object], bool] | None:
        scope = module.source or module.stub
        value = scope.lookup("__all__") if scope else None
        if value is None and module.declarations and not module.source:
            value = declared.member(module.session, module.provider, module.declarations, f"{module.symbol}.__all__")
        if value is None:
            return None
        listed = force(value)
        if not isinstance(listed, Items):
            return set(), False
        names = {containers.constant(peek(item)) for item in listed.items}
        seen = sum(site.mutates for site in scope.sites.get("__all__", ())) if scope else 0
        is_changed = scope is not None and scope.count(rb"__all__\.append\(") > seen
        return names, listed.exact and containers.OPAQUE not in names and not is_changed

    busy: tuple[set[object], bool] | None = set(), False
    return remember(module.memo, ("exported",), compute, busy)


def exports_exactly(module: modules.Module) -> bool:
    exported = _exported(module)
    return exported is not None and exported[1] and not module.hidden


def exported_names(module: modules.Module) -> set[object]:
    exported = _exported(module)
    return exported[0] if exported else set()
