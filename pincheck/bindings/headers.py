"""C headers, for callers that use ctypes: prototypes, enums and object-like macros."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from pincheck.bindings.answers import Answers
from pincheck.bindings.cpp.conditions import CHOICE
from pincheck.bindings.cpp.constants import integer_value
from pincheck.bindings.cpp.entities import Entity, read_outline
from pincheck.bindings.cpp.macros import Macro, expand_file, parse_macro
from pincheck.bindings.cpp.names import last_segment
from pincheck.bindings.cpp.prepare import repair
from pincheck.bindings.cpp.program import Program, Source
from pincheck.bindings.files import Files
from pincheck.bindings.literals import python_literal
from pincheck.bindings.syntax import field, field_text, parse, parts, row, text_of, walk
from pincheck.bindings.table import Table
from pincheck.model.definition import Declarations, Definition
from pincheck.model.signature import Kind, Parameter, Signature
from pincheck.model.span import Span
from pincheck.model.tree import Tree

# C callers pass every argument, whatever default the macro gives to C++.
_ERASED = dict(map(parse_macro, ("__dparm(value)", "__attribute__(list)", "__declspec(list)")))
_DECORATION = re.compile(r"\b[A-Z][A-Z0-9]*_(?:API|CALL|DEPRECATED)\w*(?:\([^()\n]*\))?(?=\s+\w+[\w\s*]*\()")


def read_headers(tree: Tree, paths: Sequence[str], prefix: str) -> Declarations:
    """Functions, enums and macros as `prefix.name`. An enumerator is both `prefix.Enum.name` and `prefix.name`.

    A parameter's `type` has an enum's own name in place of any typedef of it.
    """
    present = [path for path in paths if path in tree.paths()]
    key = " ".join(["headers", prefix, *(f"{path} {tree.digest(path)}" for path in present)])
    return Answers(key, prefix, lambda _: _Reader(Files(tree), prefix).read(present))


class _Reader:
    def __init__(self, files: Files, prefix: str) -> None:
        self.files, self.prefix, self.table = files, prefix, Table()
        self.integers: dict[str, int] = {}
        self.typedefs: dict[str, str] = {}
        self.enums: set[str] = set()

    def read(self, paths: Sequence[str]) -> Table:
        self.files.prefetch(paths)
        sources = [Program(self.files).source(path) for path in paths]
        macros = {name: macro for source in sources for name, macro in source.macros.items()}
        self.table.entries[self.prefix] = Definition("module")
        # A library exports more than any list of headers declares.
        self.table.open.add(self.prefix)
        for source in sources:
            self._macros(source)
        functions: list[tuple[str, Entity]] = []
        for source in sources:
            code = self._code(source, macros)
            for node in walk(parse("cpp", code), ("compound_statement", "enum_specifier")):
                if node.type == "enum_specifier" and field(node, "body"):
                    self._enum(node, source.path)
            entities = [entity for named in read_outline(code, "cpp").entities.values() for entity in named]
            self.typedefs |= {e.name: e.type for e in entities if e.kind == "alias" and e.name not in self.enums}
            functions += [(source.path, e) for e in entities if e.kind == "function" and not (e.scope or e.templates)]
        self._functions(functions)
        for name in self.typedefs:
            if enum := self._enum_of(name):
                self.table.entries.setdefault(self._name(name), Definition("alias", type=self._name(enum)))
        return self.table

    def _name(self, *names: str) -> str:
        return ".".join((self.prefix, *names))

    def _code(self, source: Source, macros: dict[str, Macro]) -> bytes:
        """A macro that is another name is left alone, so that functions keep the names in the header."""
        renames = {name for name, macro in macros.items() if macro.body.isidentifier() and not name.isupper()}
        kept = {name: Macro(None, name) for name in renames if macros[name].parameters is None}
        code = _DECORATION.sub("", expand_file(source.pieces, macros, kept | _ERASED))
        return repair(code).encode("utf-8", "replace")

    def _macros(self, source: Source) -> None:
        lines = {
            found[1]: number
            for number, line in enumerate(source.text.split("\n"), 1)
            if "define" in line and (found := re.match(r"\s*#\s*define\s+(\w+)", line))
        }
        defined = [parse_macro(rest) for directive, rest in source.pieces if directive == "define"]
        disputed = {name for name, macro in defined if source.macros.get(name) != macro}
        for name, macro in defined:
            if macro.parameters is not None or not macro.body:
                continue
            span = Span(source.path, lines.get(name, 1))
            value = python_literal(macro.body)
            if value is None and macro.body.isidentifier():
                self.typedefs[name] = macro.body
                self.table.entries[self._name(name)] = Definition("alias", type=self._name(macro.body), span=span)
                continue
            number = None if name in disputed else integer_value(macro.body, self.integers)
            if number is not None:
                self.integers[name], value = number, str(number)
            definition = Definition("constant", value=None if name in disputed else value, span=span)
            self.table.entries[self._name(name)] = definition

    def _enum(self, node: Node, path: str) -> None:
        typedef = node.parent if node.parent and node.parent.type == "type_definition" else None
        tag, body = field_text(node, "name"), field(node, "body")
        name = field_text(typedef, "declarator") if field_text(typedef, "declarator").isidentifier() else tag
        if name:
            self.enums.add(name)
            self.typedefs |= {tag: name} if tag and tag != name else {}
            self.table.entries[self._name(name)] = Definition("enum", span=Span(path, row(node) + 1))
        following: int | None = 0
        for child in body.named_children if body else ():
            if child.type != "enumerator" or child.has_error:
                # After `#if`, `#include` or an unknown macro, counting on could give wrong values.
                following = None
                if not text_of(child).startswith(CHOICE):
                    self.table.open.add(self._name(name))
                continue
            member, written = field_text(child, "name"), field_text(child, "value")
            value = integer_value(written, self.integers) if written else following
            following = None if value is None else value + 1
            if value is not None:
                self.integers[member] = value
            if (value is None and not written) or (member.isupper() and len(parts(body)) == 1 and not written):
                self.table.open.add(self._name(name))
            constant = Definition(
                "constant",
                type=self._name(name) if name else "",
                value=None if value is None else str(value),
                span=Span(path, row(child) + 1),
            )
            self.table.entries[self._name(member)] = constant
            if name:
                self.table.entries[self._name(name, member)] = constant

    def _enum_of(self, name: str) -> str:
        for _ in range(8):
            if name in self.enums:
                return name
            name = self.typedefs.get(name, "").removeprefix("enum ")
        return ""

    def _functions(self, functions: list[tuple[str, Entity]]) -> None:
        by_name: dict[str, list[tuple[str, Entity]]] = {}
        for path, entity in functions:
            by_name.setdefault(entity.name, []).append((path, entity))
        for name, declared in by_name.items():
            # Overloads with a body are conveniences for C++, which the library does not export.
            exported = [pair for pair in declared if not pair[1].body] or declared
            signatures = [self._signature(*pair) for pair in exported]
            by_count = {len(signature.parameters): signature for signature in reversed(signatures) if signature}
            known = tuple(by_count.values()) if all(signatures) else ()
            renamed = self.table.entries.get(self._name(name))
            definition = Definition("function", known, span=Span(exported[0][0], exported[0][1].line))
            # After `#define f f_v2`, the prototype that is written for `f` declares `f_v2`.
            self.table.entries[
                renamed.type if isinstance(renamed, Definition) and renamed.type else self._name(name)
            ] = definition

    def _signature(self, path: str, function: Entity) -> Signature | None:
        if function.parameters is None:
            return None
        parameters = []
        for variable in function.parameters:
            written = last_segment(variable.type).name
            enum = self._enum_of(written)
            type_text = re.sub(rf"\b{written}\b", enum, variable.type) if enum else variable.type
            if variable.type == "...":
                parameters.append(Parameter("args", Kind.VAR_POSITIONAL))
            else:
                parameters.append(Parameter(None, Kind.POSITIONAL_ONLY, None, variable.name, type_text))
        returned = self._enum_of(function.type)
        return Signature(tuple(parameters), self._name(returned) if returned else "", Span(path, function.line))
