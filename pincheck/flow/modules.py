"""A module's attributes: from its source, its compiled definitions, its `__getattr__` or its stub."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pincheck.api.sites import STAR
from pincheck.api.world import Location
from pincheck.flow import bodies, calls, classes, containers, declared, imports, namespace, operators
from pincheck.flow.memo import LEDGER, Memo, remember
from pincheck.flow.objects import Arguments, Instance, Member, Missing, Unread
from pincheck.flow.trace import Raises, Trace
from pincheck.flow.values import (
    CYCLE,
    PROBE,
    UNKNOWN,
    Const,
    Items,
    Lazy,
    Settle,
    Union,
    Unknown,
    Value,
    force,
    join_all,
    members,
    present,
)
from pincheck.model.definition import Declarations
from pincheck.model.memo import once
from pincheck.python.nodes import Assign, Import, Name

if TYPE_CHECKING:
    from pincheck.flow.session import Session

DYNAMIC = "the module makes names as it runs"
STUB = "a stub may leave names out"
_MAKES_NAMES = re.compile(
    rb"globals\(\)(?!\s*(?:\.get\b|\.copy|\.items|\.keys|\.values|:|\[[^\]\n]*\](?!\s*=[^=])))"
    rb"|modules(?:\[|\.get\()\s*(?:#.*\n\s*)?__name__|^\s*exec\b|^\S.*(?:locals|vars)\(\)"
    rb"|^\S.*[(, =]__name__\b(?<!Logger\(__name__)(?! *==)"
    rb"|^(?:\w[\w, ]*= *)?\w[\w.]*\(\s*(?:#.*\n\s*)*(?:\w+ *= *)?__name__\s*,"
    rb"|_getframe\(\)\.f_globals|extend_path|global_enum",
    re.MULTILINE,
)
_WRITES_NAMES = re.compile(rb"globals\(\)(?:\[[^\]\n]*\] *=[^=]|\.update)|^\s*exec\b", re.MULTILINE)
_VERSION = re.compile(r"_*(?:version|VERSION)(?:_info|_INFO|_tuple)?_*")
_BUILT_IN = frozenset(dir(re)) & {
    f"__{n}__" for n in ("cached", "doc", "file", "loader", "package", "spec", "builtins")
}


class Module(Value):
    def __init__(self, session: Session, location: Location) -> None:
        self.session, self.location, self.provider = session, location, location.provider
        self.symbol, self.package = location.name, location.provider.package
        self.memo: Memo = {}
        self._namespaces: dict[str, namespace.Namespace] = {}

    @property
    def source(self) -> namespace.Namespace | None:
        return self._namespace(self.location.source)

    @property
    def stub(self) -> namespace.Namespace | None:
        return self._namespace(self.location.stub)

    def _namespace(self, path: str) -> namespace.Namespace | None:
        if not path:
            return None
        if self.package:
            self.session.note(self.package, path)
        if path not in self._namespaces:
            file = self.provider.file(path)
            self._namespaces[path] = namespace.Namespace(self, file, file.outline.statements)
        return self._namespaces[path]

    @property
    def declarations(self) -> Declarations | None:
        if self._is_compiled:
            self.session.note(self.package)
        return self.compiled

    @once
    def compiled(self) -> Declarations | None:
        return self.provider.compiled(self.symbol) if self._is_compiled else None

    @once
    def _is_compiled(self) -> bool:
        """A wheel's compiled source is read only if it has no stubs, since that takes the sdist."""
        return not (
            self.location.source or (self.provider.is_built and self.session.trusts_stubs and self._is_stubbed())
        )

    def _is_stubbed(self) -> bool:
        parts, paths = self.location.base.split("/"), self.provider.tree.paths()
        parents = ("/".join([*parts[:count], "__init__.pyi"]) for count in range(1, len(parts)))
        return bool(self.location.stub) or any(path in paths for path in parents)

    def or_missing(self) -> Value:
        """Itself, unless nothing stands behind the name."""
        place = self.location
        if place.source or place.stub or place.folders or place.is_binary or self.declarations:
            return self
        return Missing(self, self.symbol, self.package, "", "ModuleNotFoundError")

    def submodule(self, name: str) -> Value | None:
        def find() -> Value | None:
            location = self.session.world.child(self.location, name)
            if location:
                return self.session.module(location)
            dotted = f"{self.symbol}.{name}"
            if not self.provider.is_built and (self.location.folders or self.declarations):
                self.session.note(self.package)
                found = self.provider.compiled(dotted)
                if found and (definition := found.find(dotted)) and definition.kind == "module":
                    return self.session.module(
                        Location(dotted, self.provider, f"{self.location.base}/{name}", is_binary=True)
                    )
            return None

        return remember(self.memo, ("submodule", name), find, None)

    def variable(self, scope: namespace.Namespace, name: str) -> Value | None:
        """A global once the module has loaded, with what its functions may have assigned to it."""
        value = scope.lookup(name)
        writers = self._writers.get(name) if scope is self.source else None
        if not writers:
            return None if value is None else scope.settled(name, value)

        def compute() -> Value:
            stored = [
                v for f in bodies.functions_at(scope, writers) for v in bodies.stores(f).get(f"global {name}", ())
            ]
            values = [force(v) for v in (*stored, *([value] if value else []))]
            return join_all([*values, *([UNKNOWN] if all(isinstance(v, Const) for v in values) else [])])

        return Lazy(lambda how: remember(self.memo, ("global", name), compute, CYCLE) if how is force else UNKNOWN)

    @once
    def _writers(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        if self.source and b"global " in self.source.file.data:
            for match in re.finditer(rb"global ([\w, ]+)(?:\n|#|;|\\|$)", self.source.file.data):
                for name in match[1].decode().split(","):
                    found.setdefault(name.strip(), []).append(match.start())
        return found

    def member(self, name: str) -> Member:
        return remember(self.memo, name, lambda: self._member(name), Member(CYCLE))

    def _member(self, name: str) -> Member:
        cycles = len(LEDGER.cycles)
        value = self._for_types(name) or (self.variable(self.source, name) if self.source else None)
        if value is None and self.package and self.source and f"({name} :=".encode() in self.source.file.data:
            value = UNKNOWN
        if value is None and self.declarations:
            value = declared.member(self.session, self.provider, self.declarations, f"{self.symbol}.{name}")
        if value is None:
            value = (None if self.source or self.declarations else self._typed(name)) or self.submodule(name)
        deprecation = ""
        if value is None:
            value, deprecation = self._indirect(name)
            if isinstance(value, Missing) and len(LEDGER.cycles) > cycles:
                value = CYCLE
        if not isinstance(value, (Missing, Unread)):
            found = value
            value = (
                Lazy(lambda how: self._refined(name, found, how))
                if isinstance(found, (Lazy, Unknown, Const, Items))
                else found
            )
        return Member(value, self.package, f"{self.symbol}.{name}", self, deprecation)

    def _for_types(self, name: str) -> Value | None:
        """A stub's own class, which the source binds to another only so that annotations can name it."""
        sites = self.source.sites.get(name, ()) if self.source and self.location.stub else ()
        node = sites[-1].statement if sites else None
        if not (type(node) is Assign and type(node.value) is Name and self.stub):
            return None
        found = force(self.stub.lookup(name) or UNKNOWN)
        return found if classes.is_for_types(found) else None

    def _refined(self, name: str, value: Value, how: Settle) -> Value:
        value = how(value)
        if self.package and _VERSION.fullmatch(name):
            if (
                isinstance(value, Const)
                and isinstance(value.value, str)
                and value.value[:1].isdigit()
                and self.provider.is_built
            ):
                return Const(value.value, True)
            if name == "__version__":
                self.session.note(self.package)
                return Const(self.provider.version, True) if self.provider.version and self.provider.is_built else PROBE
            if isinstance(value, Items) and containers.constant(value) is not containers.OPAQUE:
                return operators.as_probe(value)
            return PROBE if isinstance(value, (Unknown, Const, Items, Instance, Union)) else value
        is_proxy = isinstance(value, Instance) and value.exact and "Lazy" in value.cls.symbol.rpartition(".")[2]
        # A name that leads back to itself is being imported while the package loads, which finds the submodule.
        if (is_proxy or value is CYCLE) and (child := self.submodule(name)) is not None:
            return child
        if how is force and any(isinstance(member, Unknown) for member in members(value)):
            typed = self._typed(name)
            if typed is not None and not isinstance(described := force(typed), Unknown):
                return described
            if isinstance(value, Unread) and (child := self.submodule(name)) is not None:
                return child
            if isinstance(value, Missing) and self.provider.is_project:
                return UNKNOWN
            if isinstance(value, Unknown) and self.package and not (value.probe or isinstance(value, Unread)):
                return Unknown(value.reason or f"the value of {self.symbol}.{name} is not known", self.package)
        return value

    def _typed(self, name: str) -> Value | None:
        """What the stub, or code for type checkers only, says."""
        if self.stub and (found := self.stub.lookup(name)) is not None:
            return found
        return self.source.lookup(name, typing=True) if self.source and not self.provider.is_project else None

    def _indirect(self, name: str) -> tuple[Value, str]:
        if name in _BUILT_IN or name in ("__dict__", "__path__", "__class__"):
            return PROBE if name == "__dict__" and self.package else UNKNOWN, ""
        if name == "__name__":
            return Const(self.symbol), ""
        scope = self.source or self.stub
        hook = scope.lookup("__getattr__") if scope else None
        if hook is not None:
            trace = Trace(True)
            result = force(calls.invoke(self.session, force(hook), Arguments([Const(name)]), trace))
            if not isinstance(result, Raises):
                is_known = self.stub is None or not isinstance(result, Unknown) or self._typed(name) is not None
                if is_known or not self.source:
                    return result, next(iter(trace.deprecations), "")
                return Missing(self, name, self.package, DYNAMIC), ""
        for found in self._compiled_imports():
            if (value := declared.member(self.session, self.provider, found, f"{self.symbol}.{name}")) is not None:
                return value, ""
        if self.stub and (typed := self.stub.lookup(name)) is not None and (self.doubt or not self.source):
            return typed, ""
        if self.doubt and (typed := self._typed(name)) is not None and hook is None:
            return typed, ""
        if self.hidden and not self.stub:
            return Unread(self.hidden, self.package), ""
        return self.session.top(name) if self._adopts(name) else Missing(self, name, self.package, self.doubt), ""

    def _adopts(self, name: str) -> bool:
        """Whether it lists another package, to give that a second name under its own."""
        data = self.source.file.data if self.source else b""
        is_listed = any(f"{quote}{name}{quote}".encode() in data for quote in "'\"")
        return is_listed and b"sys.modules[" in data and b"__import__(" in data and b"meta_path" not in data

    def _loaded_binaries(self) -> list[Module]:
        """A compiled module may add names to a package that does little but import it."""
        if not (self.source and self.location.folders and self.package) or len(self.source.block) > 5:
            return []
        loads = [statement for statement in self.source.block if isinstance(statement, Import)]
        loaded = [
            force(value)
            for s in loads
            for value in (imports.module_of(self.source, s), imports.bound(self.source, s).value)
        ]
        return [module for module in loaded if isinstance(module, Module) and module.location.is_binary]

    def _compiled_imports(self) -> list[Declarations]:
        return [module.declarations for module in self._loaded_binaries() if module.declarations]

    @property
    def hidden(self) -> str:
        """Why some of its names cannot be read at all."""
        return remember(self.memo, ("hidden",), self._hidden, "")

    def _hidden(self) -> str:
        if self.declarations:
            return (
                f"the bindings of {self.symbol} are only partly understood"
                if self.declarations.is_open(self.symbol)
                else ""
            )
        if not self.source:
            return (
                f"{self.symbol} is compiled, and its source was not found"
                if self.location.is_binary and not self.stub
                else ""
            )
        if self.source.file.outline.error is not None:
            return f"{self.source.file.path} has a syntax error"
        if any(found.is_open(self.symbol) for found in self._compiled_imports()):
            return f"the bindings of {self.symbol} are only partly understood"
        for starred in self.starred():
            if not isinstance(starred, Module):
                return f"{self.symbol} imports all names of a module that cannot be read"
            if starred.hidden and not imports.exports_exactly(starred):
                return starred.hidden
        return ""

    def starred(self) -> list[Value]:
        scope = self.source or self.stub
        if scope is None:
            return []
        sites = [s for s in scope.sites.get(STAR, ()) if all(scope.runs(*step)[0] is not False for step in s.route)]
        found = [imports.module_of(scope, site.statement) for site in sites if isinstance(site.statement, Import)]
        return [member for value in found for member in present(force(value))]

    @property
    def doubt(self) -> str:
        """Why a name that is not found might be there all the same."""
        return remember(self.memo, ("doubt",), self._doubt, "")

    def _doubt(self) -> str:
        if self.hidden:
            return self.hidden
        if self.location.is_namespace and not self.declarations:
            return f"other distributions can add to {self.symbol}"
        if not self.source:
            return "" if self.declarations else STUB
        is_filled = any(not module.declarations for module in self._loaded_binaries())
        is_filled |= any(f"modules[{q}{self.symbol}{q}]".encode() in self.source.file.data for q in "'\"")
        is_filled |= f"setattr({self.symbol.rpartition('.')[2]},".encode() in self.source.file.data
        is_filled |= b"ModuleType):" in self.source.file.data and b"sys.modules[" in self.source.file.data
        if self.provider.is_project or is_filled or _MAKES_NAMES.search(self.source.file.data):
            return DYNAMIC
        inherited = (m.doubt for m in self.starred() if isinstance(m, Module) and not imports.exports_exactly(m))
        return next(filter(None, inherited), "")

    @property
    def writes_names(self) -> bool:
        """Whether it, or a module whose names it takes, adds to its globals from a table."""

        def compute() -> bool:
            is_own = self.source is not None and _WRITES_NAMES.search(self.source.file.data) is not None
            return is_own or any(isinstance(other, Module) and other.writes_names for other in self.starred())

        return remember(self.memo, ("writes",), compute, False)

    def names(self) -> list[str]:
        """The names that it is seen to have."""

        def compute() -> list[str]:
            found = [*self.declarations.members(self.symbol)] if self.declarations else []
            for scope in filter(None, (self.source, self.stub)):
                found += [name for name in scope.sites if name.isidentifier()]
            found += [name for declarations in self._compiled_imports() for name in declarations.members(self.symbol)]
            found += [name for module in self.starred() if isinstance(module, Module) for name in module.names()]
            return list(dict.fromkeys(found))

        return remember(self.memo, ("names",), compute, [])
