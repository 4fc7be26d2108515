"""Small questions about the syntax of one C or C++ expression."""

from tree_sitter import Node

from pincheck.bindings.cpp.conditions import CHOICE, INCLUSION
from pincheck.bindings.cpp.names import last_segment
from pincheck.bindings.literals import python_literal, string_value
from pincheck.bindings.syntax import field, field_text, parse, parts, text_of, walk

NAMES = ("identifier", "qualified_identifier", "template_function")
_EMPTY = {"none": "None", "string": "''", "str": "''", "list": "[]", "vector": "[]", "dict": "{}", "tuple": "()"}
_WRAPPERS = ("static_cast", "string", "str", "int_", "float_", "bool_", "cast", "size_t", "int", "double", "float")


def uncast(node: Node) -> Node:
    """Without parentheses and casts. A cast to a function type stays, because it picks an overload."""
    while True:
        inner = None
        if node.type == "parenthesized_expression" and len(parts(node)) == 1:
            inner = parts(node)[0]
        elif node.type == "cast_expression" and "(" not in field_text(node, "type"):
            inner = field(node, "value")
        if inner is None:
            return node
        node = inner


def as_arguments(parameters: Node) -> Node | None:
    """A parameter list, parsed again as the arguments of a call."""
    root = parse("cpp", b"int v = f" + (parameters.text or b"") + b";")
    return None if root.has_error else field(field(field(parts(root)[0], "declarator"), "value"), "arguments")


def constant_string(node: Node | str) -> str | None:
    if isinstance(node, str):
        return string_value(node)
    return string_value(text_of(node)) if node.type == "string_literal" else None


def listed_strings(node: Node | None) -> list[str]:
    """The items of `{"a", "b"}`, or none if it is anything else."""
    strings = [constant_string(item) for item in parts(node)] if node and node.type == "initializer_list" else []
    return [] if None in strings else list(map(str, strings))


def place_of(node: Node) -> str:
    """A name for storage outside any function. Module state goes by its field, whatever the pointer is called."""
    if node.type == "field_expression" and not field_text(node, "field").startswith(("tp_", "m_")):
        return "->" + field_text(node, "field")
    return "".join(text_of(node).split()).replace("->", ".")


def has_own_error(node: Node) -> bool:
    """Whether it failed to parse, other than inside the body of a lambda."""
    if not node.has_error and INCLUSION not in text_of(node):
        return False
    for child in walk(node, ("compound_statement",)):
        if child.type == "compound_statement":
            if child.children[-1].is_missing:
                return True
        elif child.is_error or text_of(child) == INCLUSION or any(token.is_missing for token in child.children):
            return True
    return False


def is_fixed(listed: Node) -> bool:
    """Whether a list is the same in every build, and was parsed."""
    has_choice = any(child.type == "comment" and text_of(child).startswith(CHOICE) for child in listed.children)
    return not has_choice and not has_own_error(listed)


def literal_of(node: Node) -> str | None:
    """Its value as a Python literal, also where a binder's type or a cast wraps it."""
    for _ in range(4):
        node = uncast(node)
        text = text_of(node)
        if (literal := python_literal(text)) is not None or node.type != "call_expression":
            return literal
        wrapper, arguments = last_segment(field_text(node, "function")).name, parts(field(node, "arguments"))
        if not arguments:
            return _EMPTY.get(wrapper)
        if len(arguments) > 1 or wrapper not in _WRAPPERS:
            break
        node = arguments[0]
    return None
