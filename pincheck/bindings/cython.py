"""Cython: a `.pyx` file, with its `.pxd` and what it includes."""

import builtins
from collections.abc import Iterator

from msgspec.structs import replace

from pincheck.bindings.files import CYTHON_SOURCES, CYTHON_TEMPLATES, Files, beside, nearest_first, stem
from pincheck.bindings.pyx.statements import Statement, read_statements
from pincheck.bindings.stored import remember
from pincheck.bindings.table import Table
from pincheck.model.definition import Definition
from pincheck.model.signature import Kind, Signature
from pincheck.model.span import Span

MOST_INCLUDES = 500
MOST_BASES = 32


def read_module(files: Files, path: str, name: str) -> Table:
    module = _Module(name, name if stem(path) == "__init__" else name.rpartition(".")[0])
    headers = [beside(path, stem(path) + suffix.replace("pyx", "pxd")) for suffix in CYTHON_SOURCES]
    header = next((header for header in headers if header in files), "")
    if path.endswith(CYTHON_TEMPLATES):
        module.open.add("")
    for statement in _statements(files, [header, path] if header else [path]):
        module.add(statement)
    table = module.finish()
    table.entries[name] = Definition("module", span=Span(path))
    return table


def _statements(files: Files, paths: list[str]) -> Iterator[Statement]:
    def of_file(path: str, owner: str) -> list[tuple[str, Statement]]:
        key = f"{files.tree.digest(path)} {path}"
        read = remember("cython", key, list[Statement], lambda: read_statements(files.text(path), path))
        files.prefetch(found for s in read if s.action == "include" and (found := _included(files, path, s)))
        if not files.text(path) and files.tree.read(path):
            read = [Statement("open", "")]
        return [(path, Statement("open", owner) if owner else statement) for statement in reversed(read)]

    files.prefetch(paths)
    pending = [pair for path in reversed(paths) for pair in of_file(path, "")]
    seen = set(paths)
    while pending:
        path, statement = pending.pop()
        if statement.action != "include":
            yield statement
            if statement.action == "open" and ".pxd" in path:
                yield Statement("open", "*")
        elif not (included := _included(files, path, statement)) or len(seen) > MOST_INCLUDES:
            yield Statement("open", statement.name)
        elif included not in seen or statement.name:
            seen.add(included)
            pending += of_file(included, statement.name)


def _included(files: Files, path: str, statement: Statement) -> str | None:
    written = statement.definition.type
    found = [beside(path, written), *nearest_first(files.ending_in(written), path)]
    return next((candidate for candidate in found if candidate in files), None)


class _Module:
    def __init__(self, name: str, package: str) -> None:
        self.name, self.package = name, package
        self.definitions: dict[str, Definition] = {}
        self.imports: dict[str, str] = {}
        self.constants: dict[str, str | None] = {}
        self.open: set[str] = set()
        self.only_declared: set[str] = set()

    def add(self, statement: Statement) -> None:
        name, definition = statement.name, statement.definition
        if statement.action == "open":
            self.open.add(name)
        elif statement.action == "constant":
            self.constants[name] = (
                definition.value if self.constants.get(name, definition.value) == definition.value else None
            )
        elif statement.action == "define":
            self._define(name, definition)
            if definition.kind == "class" and definition.span:
                (self.only_declared.add if ".pxd" in definition.span.path else self.only_declared.discard)(name)
        else:
            self.imports[name] = self._imported(definition.type)
            if statement.action == "import":
                self._define(name, replace(definition, type=name))

    def finish(self) -> Table:
        table = Table()
        for name in self.only_declared:
            # Its methods are in a file or statement that was not read.
            self.open.add(name)
            self.definitions[name + ".__init__"] = Definition("constant")
        for name, definition in self.definitions.items():
            owner, _, last = name.rpartition(".")
            if owner and self.definitions.get(owner, definition).kind not in ("class", "enum"):
                continue
            if last in ("__getattr__", "__getattribute__"):
                self.open.add(owner)
            if owner and last.startswith("__") and not last.endswith("__"):
                private = f"{self.name}.{owner}._{owner.rpartition('.')[2].lstrip('_')}{last}"
                table.entries[private] = self._resolved(name, definition)
            if last != "__cinit__":
                table.entries[f"{self.name}.{name}"] = self._resolved(name, definition)
        if "*" in self.open:
            self.open |= {"", *self.definitions}
        table.open = {f"{self.name}.{name}".rstrip(".") for name in self.open}
        return table

    def _define(self, name: str, definition: Definition) -> None:
        """A name that is bound twice may end up as either, depending on a branch."""
        earlier = self.definitions.get(name)
        if earlier is None or earlier.kind == definition.kind == "class":
            self.definitions[name] = replace(definition, bases=definition.bases or (earlier.bases if earlier else ()))
        elif earlier.signatures and definition.signatures:
            self.definitions[name] = replace(definition, signatures=earlier.signatures + definition.signatures)
        elif earlier.kind == "class":
            self.open.add(name)
            self.definitions[name + ".__init__"] = Definition("constant")
        elif replace(earlier, span=None) != replace(definition, span=None) and earlier.kind != "property":
            self.definitions[name] = Definition("constant", span=definition.span)

    def _imported(self, target: str) -> str:
        level = len(target) - len(target.lstrip("."))
        parents = self.package.split(".")[: self.package.count(".") + 2 - level] if level else []
        return ".".join(filter(None, [*parents, target[level:]]))

    def _absolute(self, written: str, owner: str = "") -> str:
        head, dot, rest = written.partition(".")
        if owner and f"{owner}.{head}" in self.definitions:
            return f"{self.name}.{owner}.{written}"
        if head in self.imports and self.definitions.get(head, Definition("alias")).kind == "alias":
            return self.imports[head] + dot + rest
        if head in self.definitions:
            return f"{self.name}.{written}"
        return f"builtins.{written}" if isinstance(getattr(builtins, written, None), type) else ""

    def _class_named(self, written: str) -> str:
        """Only a class of this module that has no subclass here, since a subclass may be what is returned."""
        is_class = self.definitions.get(written, Definition("alias")).kind in ("class", "enum")
        has_subclass = is_class and any(written in definition.bases for definition in self.definitions.values())
        return f"{self.name}.{written}" if is_class and not has_subclass else ""

    def _resolved(self, name: str, definition: Definition) -> Definition:
        if definition.kind == "alias":
            target = self._absolute(definition.type, name.rpartition(".")[0])
            is_known = target and target != f"{self.name}.{name}"
            return replace(definition, type=target) if is_known else Definition("constant", span=definition.span)
        if definition.kind != "class":
            signatures = tuple(map(self._signature, definition.signatures))
            return replace(definition, signatures=signatures, type=self._class_named(definition.type))
        bases = [self._absolute(base) for base in definition.bases if base != "object"]
        if not all(bases):
            self.open.add(name)
        signatures = tuple(map(self._signature, self._constructor(name)))
        return replace(definition, signatures=signatures, bases=tuple(filter(None, bases)))

    def _signature(self, signature: Signature) -> Signature:
        parameters = [
            replace(p, default=self.constants.get(p.default or "") or p.default) for p in signature.parameters
        ]
        return Signature(tuple(parameters), self._class_named(signature.returns), signature.span)

    def _constructor(self, name: str) -> tuple[Signature, ...]:
        """The first of `__init__`, `__cinit__` and `__new__` that does not simply take everything."""
        catch_all: tuple[Signature, ...] = ()
        for _ in range(MOST_BASES):
            for method in ("__init__", "__cinit__", "__new__"):
                if not (maker := self.definitions.get(f"{name}.{method}")):
                    continue
                kinds = {parameter.kind for signature in maker.signatures for parameter in signature.parameters}
                # A `__cinit__` without parameters ignores any arguments.
                if kinds - {Kind.VAR_POSITIONAL, Kind.VAR_KEYWORD} or not (kinds or method == "__cinit__"):
                    return maker.signatures
                catch_all = catch_all or (maker.signatures if kinds else ())
            if f"{name}.__init__" in self.definitions:
                return catch_all
            bases = [base for base in self.definitions[name].bases if base != "object"]
            if len(bases) != 1 or bases[0] not in self.definitions:
                return () if bases else catch_all
            name = bases[0]
        return ()
