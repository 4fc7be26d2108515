"""Classes: their bases, the order in which those are searched, and whether a name can be ruled out."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from pincheck.flow import declared, expressions, fields, modules, namespace, session
from pincheck.flow.frame import END, Frame, Scope
from pincheck.flow.memo import Memo, remember
from pincheck.flow.objects import Function, Instance, Subclass, Type, Unread, core
from pincheck.flow.values import UNKNOWN, External, Unknown, Value, force, present
from pincheck.model.memo import once
from pincheck.python.nodes import Assign, Call, ClassDef, Expression, FunctionDef, Operation
from pincheck.python.walk import last_name

_ADD_NOTHING = frozenset({"builtins.object", "typing.Generic", "typing.Protocol", "abc.ABC"})
_FORMS = ("Generic", "Protocol", "object")
_NOT_KNOWN: tuple[Value, Value] | None = UNKNOWN, UNKNOWN
_STORES = (
    re.compile(rb"self\.(?<!\wself\.)(\w+) *(?:[,)][\w., ]*=(?!=)|:[^\n]*=|=(?!=)|: *\w)"),
    re.compile(rb"cls\.(\w+) *(?:[,)][\w., ]*=(?!=)|:[^\n]*=|=(?!=))"),
    re.compile(rb" self\.(?:(?<=as self\.)|(?<=for self\.))(\w+)"),
)
"""Each starts with a literal, which makes a search many times faster."""
_FILLS_OTHERS = rb"setattr\((?!self\b)\w+, *\w"
_MAKES_ATTRIBUTES = re.compile(
    rb"setattr(?:__)?\(|(?<!in self)\.__dict__(?!\.(?:get|pop|items|keys|copy)\b)|\bvars\(|\blocals\(|__class__ *=[^=]"
    rb"|__getattribute__|\bexec\b"
)


class Class(Type):
    def __init__(self, scope: Scope, node: ClassDef) -> None:
        self.scope, self.node, self.file = scope, node, scope.file
        self.symbol, self.package, self.provider = (
            f"{scope.symbol}.{node.name}",
            scope.module.package,
            scope.module.provider,
        )
        self.memo: Memo = {}
        self.namespace = namespace.Namespace(scope.module, scope.file, node.body, scope, self)
        self.opaque: list[str] = []
        """Decorators whose effect is not known."""
        self.deprecation = ""

    def evaluate(self, node: Expression) -> Value:
        """An expression of the class statement, outside its body."""
        return force(expressions.evaluate(Frame(self.scope, self.node.start), node))

    @once
    def base_nodes(self) -> list[Expression]:
        found = [argument.value for argument in self.node.arguments if not argument.keyword]
        if len(found) == 1 and isinstance(found[0], Call) and last_name(found[0]) == "with_metaclass":
            return [argument.value for argument in found[0].arguments[1:]]
        return found

    def bases(self) -> Sequence[Value]:
        def compute() -> list[Value]:
            nodes = [n.operands[0] if isinstance(n, Operation) and n.operator == "[]" else n for n in self.base_nodes]
            found = [
                present(self.evaluate(node)) for node in nodes if not (self.file.is_stub and last_name(node) in _FORMS)
            ]
            return [
                v[0] if len(v) == 1 and isinstance(v[0], (Type, External)) and v[0] is not self else UNKNOWN
                for v in found
            ]

        return remember(self.memo, "bases", compute, [UNKNOWN])

    @property
    def metaclass(self) -> Value | None:
        nodes = [argument.value for argument in self.node.arguments if argument.keyword == "metaclass"]
        helpers = [
            n
            for n in (*(a.value for a in self.node.arguments), *self.node.decorators)
            if isinstance(n, Call) and n.arguments
        ]
        nodes += [n.arguments[0].value for n in helpers if last_name(n) in ("with_metaclass", "add_metaclass")]
        return remember(self.memo, "metaclass", lambda: self.evaluate(nodes[0]), UNKNOWN) if nodes else None

    def own(self, name: str) -> Value | None:
        scope = self.scope
        if isinstance(scope, namespace.Namespace) and (added := scope.stored_on(self.node.name, name)) is not None:
            return added
        return self.namespace.lookup(name, END)

    def names(self) -> Sequence[str]:
        return [name for name in self.namespace.sites if name.isidentifier()]

    @once
    def stores(self) -> dict[str, list[int]]:
        """The offsets at which its methods assign to each attribute."""
        found: dict[str, list[int]] = {}
        for match in (m for each in _STORES for m in each.finditer(self.file.data, self.node.start, self.node.end)):
            found.setdefault(match[1].decode(), []).append(match.start())
            for name in re.findall(rb"self\.(\w+)", match[0])[1:] if b"," in match[0] and b":" not in match[0] else ():
                found.setdefault(name.decode(), []).append(match.start())
        for site in self.namespace.sites.get("__slots__", ()):
            for slot in re.findall(r"""["'](\w+)""", self.file.text(site.statement)):
                found.setdefault(slot, [])
        return found

    def annotation(self, name: str) -> Expression | None:
        statements = (site.statement for site in self.namespace.sites.get(name, ()))
        return next((s.annotation for s in statements if isinstance(s, Assign) and s.annotation), None)


def class_of(scope: Scope, node: ClassDef) -> Class:
    if node not in scope.memo:
        scope.memo[node] = Class(scope, node)
    cls: Class = scope.memo[node]
    return cls


def scope_of(cls: Type) -> Scope:
    assert isinstance(cls, Class)
    return cls.scope


def any_instance(cls: Type, exact: bool = False) -> Instance:
    if ("instance", exact) not in cls.memo:
        cls.memo["instance", exact] = Instance(cls, exact)
    instance: Instance = cls.memo["instance", exact]
    return instance


def order(cls: Type) -> list[Value]:
    """The method resolution order. A base outside the pins stays `External`, and one that is not known `Unknown`."""
    return remember(cls.memo, "order", partial(_linearised, cls), [cls, UNKNOWN])


def _linearised(cls: Type) -> list[Value]:
    bases = [base for base in cls.bases() if not (isinstance(base, External) and session.idiom(base) in _ADD_NOTHING)]
    chains = [list(order(base)) if isinstance(base, Type) else [base] for base in bases]
    if len(chains) < 2:
        return [cls, *(chains[0] if chains else ())]
    found: list[Value] = [cls]
    chains.append(list(bases))
    while chains := [chain for chain in chains if chain]:
        heads = [chain[0] for chain in chains]
        head = next((h for h in heads if not any(h in chain[1:] for chain in chains)), heads[0])
        found.append(head)
        chains = [[entry for entry in chain if entry is not head] for chain in chains]
    return found


def ancestors(cls: Type) -> list[Class]:
    return [entry for entry in order(cls) if type(entry) is Class]


def inherits(cls: Type, base: Value) -> bool:
    base = base.cls if isinstance(base, Subclass) else base
    if isinstance(base, External):
        return any(isinstance(entry, External) and entry.symbol == base.symbol for entry in order(cls))
    return base in order(cls)


def has_base(cls: Type, *names: str) -> bool:
    """Whether it descends from one of these classes of the standard library."""
    return any(
        isinstance(base, External) and session.idiom(base) in names for a in ancestors(cls) for base in a.bases()
    )


def is_metaclass(cls: Type) -> bool:
    return has_base(cls, "builtins.type", "abc.ABCMeta", "enum.EnumMeta")


def is_interface(cls: Value) -> bool:
    """Whether it only describes methods, and so writes them without `self`."""
    if not isinstance(cls, Class) or not cls.package:
        return False

    def compute() -> bool:
        return UNKNOWN in order(cls) and not re.search(
            rb"\(\s*(?:self|cls)\b", cls.file.data[cls.node.start : cls.node.end]
        )

    return remember(cls.memo, "interface", compute, False)


def is_for_types(cls: Value) -> bool:
    """Whether a stub made it up, to tell apart objects that are of one class when they run."""
    if not (isinstance(cls, Class) and cls.file.is_stub):
        return False
    return cls.node.name.startswith("_") or any(last_name(mark) == "type_check_only" for mark in cls.node.decorators)


def is_protocol(cls: Type) -> bool:
    return isinstance(cls, Class) and any(last_name(base) == "Protocol" for base in cls.base_nodes)


def is_enum(cls: Type) -> bool:
    return any(isinstance(entry, External) and entry.symbol.startswith("enum.") for entry in order(cls))


def metaclass_of(cls: Type) -> Value | None:
    return next((found for ancestor in ancestors(cls) if (found := ancestor.metaclass) is not None), None)


def lookup(cls: Type, name: str, after: Type | None = None) -> tuple[Value, Value] | None:
    """The first class that binds the name, with the value. A base that cannot be read might be the one."""
    return remember(cls.memo, (name, after), lambda: _lookup(cls, name, after), _NOT_KNOWN)


def _lookup(cls: Type, name: str, after: Type | None) -> tuple[Value, Value] | None:
    entries = order(cls)
    rest = entries[entries.index(after) + 1 :] if after in entries else entries
    for index, entry in enumerate(rest):
        if isinstance(entry, Type):
            value = entry.own(name)
            if value is None and name == "__init__" and isinstance(entry, Class):
                value = fields.constructor(entry)
            if value is not None:
                return entry, value
            if isinstance(entry, declared.DeclaredClass) and entry.is_open:
                return entry, Unread(f"the bindings of {entry.symbol} are only partly understood", entry.package)
            continue
        stub = _stub(cls, entry)
        found = lookup(stub, name) if stub else None
        if found is not None:
            # The stub's own ancestors may come later in the true order.
            later = (lookup(e, name) for e in rest[index + 1 :] if isinstance(e, Type))
            return (found[0], _inherited(cls, found[1])) if not any(later) or found[0] is stub else _NOT_KNOWN
        if stub is None:
            return UNKNOWN, Unknown(f"a base of {cls.symbol} cannot be read", package_of(cls))
    return None


def package_of(cls: Type) -> str:
    """That of the nearest pinned class."""
    return next((entry.package for entry in order(cls) if entry.package), "")


def _inherited(cls: Type, value: Value) -> Value:
    """What a pinned class takes from the standard library is a part of its API."""
    function, package = force(value), package_of(cls)
    if not (isinstance(function, Function) and package):
        return value
    if package not in function.memo:
        overloads = tuple(overload.changed(package=package) for overload in function.overloads)
        function.memo[package] = function.changed(package=package, overloads=overloads)
    adopted: Value = function.memo[package]
    return adopted


def twin(cls: Value) -> Class | None:
    """The same class in its module's stub."""
    if (
        not isinstance(cls, Class)
        or cls.file.is_stub
        or cls.scope is not cls.scope.module.source
        or not cls.scope.module.stub
    ):
        return None
    found = force(cls.scope.module.stub.lookup(cls.node.name) or UNKNOWN)
    return found if isinstance(found, Class) and found.file.is_stub else None


def _stub(cls: Type, entry: Value) -> Type | None:
    if not (isinstance(entry, External) and isinstance(cls, Class)):
        return None
    found = cls.scope.module.session.standard(session.idiom(entry))
    return found if isinstance(found, Type) else None


def doubt(cls: Type, name: str = "") -> str:
    """Why an attribute that no class binds might be there all the same."""
    if any(isinstance(base, External) and (name.startswith("_") or "._" in base.symbol) for base in order(cls)):
        return "a base in the standard library may have it"
    return remember(cls.memo, "doubt", lambda: _doubt(cls), "")


def _doubt(cls: Type) -> str:
    for entry in ancestors(cls):
        meta = entry.metaclass
        if meta is not None and not (isinstance(meta, External) and meta.symbol == "abc.ABCMeta"):
            return f"{entry.node.name} has a metaclass"
        if entry.file.is_stub:
            return modules.STUB
        if "__getattr__" in entry.namespace.sites and entry.own("__getattr__") is None:
            return f"{entry.node.name} tells type checkers that it has any attribute"
        is_open: bool = remember(entry.memo, "gets attributes", partial(_gets_attributes, entry), True)
        if entry.opaque or is_open:
            return f"{entry.node.name} gets attributes as it runs"
    return ""


def _gets_attributes(cls: Class) -> bool:
    name, count = cls.node.name.encode(), cls.namespace.count
    return bool(
        _MAKES_ATTRIBUTES.search(cls.file.data, cls.node.start, cls.node.end)
        or count(rb"\n(?!class |def |from )\S.*[(, ]%s[,)]" % name)
        or (count(rb"setattr\(") and count(rb"setattr\(\s*%s" % name))
        or (not cls.stores and count(_FILLS_OTHERS))
    )


def abstract_methods(cls: Type) -> list[str]:
    """The abstract methods that keep it from being instantiated."""

    def compute() -> list[str]:
        meta = metaclass_of(cls)
        is_abc = has_base(cls, "abc.ABC") or (isinstance(meta, External) and meta.symbol == "abc.ABCMeta")
        if not is_abc or not all(isinstance(entry, Class) and not entry.opaque for entry in order(cls)):
            return []
        names = {
            name
            for entry in ancestors(cls)
            if entry.package and not entry.file.is_stub
            for name in entry.names()
            if _is_abstract(entry, name)
        }
        found = {name: lookup(cls, name) for name in sorted(names)}
        return [
            name
            for name, hit in found.items()
            if hit and isinstance(hit[0], Class) and hit[0].package and _is_abstract(hit[0], name)
        ]

    return remember(cls.memo, "abstract", compute, [])


def _is_abstract(cls: Class, name: str) -> bool:
    nodes = [site.statement for site in cls.namespace.sites.get(name, ())]
    return bool(nodes) and all(
        isinstance(n, FunctionDef) and any(last_name(d).startswith("abstract") for d in n.decorators) for n in nodes
    )


def defining_function(cls: Type, name: str) -> Value:
    found = lookup(cls, name)
    return core(force(found[1])) if found else UNKNOWN
