"""The declarations of one file. Bodies and initialisers stay text until they are needed."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from tree_sitter import Node

from pincheck.bindings.cpp.conditions import CHOICE
from pincheck.bindings.cpp.names import last_segment, split_name
from pincheck.bindings.syntax import field, field_text, parse, parts, row, text_of

_RECORDS = ("class_specifier", "struct_specifier", "union_specifier", "enum_specifier")
_GROUPS = ("translation_unit", "declaration_list", "linkage_specification", "field_declaration_list", "ERROR")
_DECLARATIONS = ("function_definition", "declaration", "field_declaration", "type_definition")
_WRAPPERS = {
    "pointer": "*",
    "reference": "&",
    "array": "[]",
    "variadic": "...",
    "parenthesized": "",
    "attributed": "",
    "init": "",
    "function": "",
}


class Variable(Struct, frozen=True, array_like=True):
    """A parameter of a function or template. A pack's type ends in `...`."""

    type: str
    name: str = ""
    default: str | None = None


class Entity(Struct, frozen=True, array_like=True):
    kind: Literal["function", "record", "alias", "variable", "namespace"]
    scope: tuple[str, ...]
    name: str
    line: int
    type: str = ""
    """What a function returns, or what an alias of a type or namespace stands for."""
    parameters: tuple[Variable, ...] | None = None
    """None if they could not be read."""
    templates: tuple[Variable, ...] = ()
    bases: tuple[str, ...] = ()
    is_method: bool = False
    body: tuple[int, int, int] | None = None
    """The first byte, the end and the line of a function's body or a variable's initialiser."""
    instance: tuple[str, ...] = ()
    """The template arguments that a function is written for, from its name or else from what it returns."""
    is_private: bool = False
    """Whether a function is `static`, so that no other file can call it."""


class Outline(Struct, frozen=True, array_like=True):
    entities: dict[str, list[Entity]]
    used_namespaces: list[str]


class Declarator(Struct, frozen=True):
    name: str
    marks: str
    """The stars and the like that complete the type."""
    function: Node | None
    is_function_pointer: bool


def unwrap(node: Node | None) -> Declarator:
    marks, function, is_function_pointer = "", None, False
    while node and (kind := node.type.removeprefix("abstract_").removesuffix("_declarator")) in _WRAPPERS:
        if kind == "function":
            function, is_function_pointer = node, False
        elif function and kind in ("pointer", "reference"):
            is_function_pointer = True
        else:
            marks += "&&" if kind == "reference" and text_of(node).startswith("&&") else _WRAPPERS[kind]
        inner = [child for child in parts(node) if child.type.endswith(("declarator", "identifier", "name"))]
        node = field(node, "declarator") or (inner[0] if inner and kind != "array" else None)
    return Declarator(" ".join(text_of(node).split()), marks, function, is_function_pointer)


def declared_type(node: Node, declarator: Declarator) -> str:
    trailing = [child for child in parts(declarator.function) if child.type == "trailing_return_type"]
    if trailing:
        return " ".join(text_of(trailing[0])[2:].split())
    base = field(node, "type")
    written = field_text(base, "name") if base and field(base, "body") else " ".join(text_of(base).split())
    is_const = any(child.type == "type_qualifier" and child.text == b"const" for child in node.children[:8])
    return "const " * is_const + written + declarator.marks


def read_parameters(listed: Node | None) -> tuple[Variable, ...] | None:
    if listed is None:
        return ()
    if listed.has_error or CHOICE in text_of(listed):
        return None
    parameters = []
    for node in listed.children:
        if node.type.endswith("parameter_declaration"):
            declarator = unwrap(field(node, "declarator"))
            written = declared_type(node, declarator) + "(*)()" * bool(declarator.function)
            parameters.append(Variable(written, declarator.name, field_text(node, "default_value") or None))
        elif node.type in ("...", "variadic_parameter"):
            parameters.append(Variable("..."))
    return () if parameters == [Variable("void")] else tuple(parameters)


def read_templates(listed: Node | None) -> tuple[Variable, ...]:
    templates = []
    for node in parts(listed):
        names = [text_of(child) for child in parts(node) if child.type == "type_identifier"]
        name = field_text(node, "name") or unwrap(field(node, "declarator")).name or "".join(names[:1])
        default = field_text(node, "default_type") or field_text(node, "default_value") or None
        templates.append(Variable("..." if node.type.startswith("variadic") else "", name, default))
    return tuple(templates)


def read_outline(code: bytes, grammar: str) -> Outline:
    outline = Outline({}, [])
    stack: list[tuple[Node, tuple[str, ...], tuple[Variable, ...]]] = [(parse(grammar, code), (), ())]
    while stack:
        node, scope, templates = stack.pop()
        kind = node.type
        inside: list[Node] = []
        found: list[Entity] = []
        if kind in _GROUPS:
            inside, templates = node.named_children, ()
        elif kind == "template_declaration":
            inside, templates = node.named_children[1:], read_templates(field(node, "parameters"))
        elif kind == "namespace_definition":
            inside = parts(field(node, "body"))
            if node.children[0].type != "inline":
                scope += _plain(field_text(node, "name"))
        elif kind in _RECORDS and (body := field(node, "body")) and (names := _record_name(node)):
            found = [Entity("record", scope + names[:-1], names[-1], row(node) + 1, "", None, templates, _bases(node))]
            inside, scope = [body], scope + names
        elif kind in _DECLARATIONS:
            found = list(_declared(node, scope, templates))
            inside = [base for base in [field(node, "type")] if base and base.type in _RECORDS]
        elif kind == "using_declaration" and text_of(node).split()[1:2] == ["namespace"]:
            outline.used_namespaces.append(text_of(node.named_children[-1]))
        elif kind.endswith(("using_declaration", "alias_declaration", "alias_definition")) and parts(node):
            target = " ".join(text_of(parts(node)[-1]).split())
            name = field_text(node, "name") or target.rpartition("::")[2]
            is_namespace = kind == "namespace_alias_definition"
            found = [
                Entity("namespace" if is_namespace else "alias", scope, name, row(node) + 1, target, None, templates)
            ]
        for entity in found:
            outline.entities.setdefault(entity.name, []).append(entity)
        stack += [(child, scope, templates) for child in reversed(inside)]
    return outline


def _plain(name: str) -> tuple[str, ...]:
    return tuple(segment.name for segment in split_name(name))


def _record_name(node: Node) -> tuple[str, ...]:
    typedef = node.parent if node.parent and node.parent.type == "type_definition" else None
    return _plain(field_text(node, "name") or field_text(typedef, "declarator"))


def _bases(record: Node) -> tuple[str, ...]:
    clauses = [child for child in record.named_children if child.type == "base_class_clause"]
    return tuple(text_of(base) for clause in clauses for base in parts(clause) if base.type != "access_specifier")


def _declared(node: Node, scope: tuple[str, ...], templates: tuple[Variable, ...]) -> Iterator[Entity]:
    is_static = any(child.type == "storage_class_specifier" and child.text == b"static" for child in node.children)
    parent = node.parent.parent if node.parent and node.parent.type == "template_declaration" else node.parent
    is_method = parent is not None and parent.type == "field_declaration_list" and not is_static
    for written in node.children_by_field_name("declarator"):
        declarator = unwrap(written)
        names = _plain(declarator.name)
        if not names:
            continue
        where = (scope + names[:-1], names[-1], row(written) + 1, declared_type(node, declarator))
        body = field(node, "body") or field(written, "value") or field(node, "default_value")
        extent = (body.start_byte, body.end_byte, row(body) + 1) if body else None
        if node.type == "type_definition":
            if where[3] and where[3].split()[-1] != names[-1]:
                yield Entity("alias", *where)
        elif declarator.function and not declarator.is_function_pointer:
            parameters = read_parameters(field(declarator.function, "parameters"))
            instance = last_segment(declarator.name).arguments or last_segment(where[3]).arguments or ()
            instance, extent = () if templates else instance, extent if field(node, "body") else None
            yield Entity("function", *where, parameters, templates, (), is_method, extent, instance, is_static)
        else:
            yield Entity("variable", *where, None, templates, (), is_method, extent)
