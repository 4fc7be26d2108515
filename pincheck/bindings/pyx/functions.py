"""Signatures and expressions of Cython's syntax tree, whose nodes have no types that a checker knows."""

from typing import Any

from pincheck.bindings.literals import python_literal
from pincheck.model.signature import Kind, Parameter, Signature
from pincheck.model.span import Span

_EMPTY = {"TupleNode": "()", "ListNode": "[]", "DictNode": "{}"}


def kind_of(node: Any) -> str:
    return type(node).__name__


def dotted(node: Any) -> str:
    """Empty unless the expression is a name or a chain of attributes."""
    names = []
    while kind_of(node) == "AttributeNode":
        names.append(node.attribute)
        node = node.obj
    return ".".join([node.name, *reversed(names)]) if kind_of(node) == "NameNode" else ""


def literal(node: Any) -> str | None:
    sign = ""
    if kind_of(node) == "UnaryMinusNode":
        sign, node = "-", node.operand
    kind = kind_of(node)
    if kind in ("IntNode", "FloatNode"):
        return python_literal(sign + node.value)
    if kind == "BoolNode":
        return str(bool(node.value))
    if kind in ("UnicodeNode", "StringNode"):
        return repr(str(node.value))
    if kind == "BytesNode":
        return repr(bytes(node.value))
    if kind in _EMPTY and not (getattr(node, "args", None) or getattr(node, "key_value_pairs", None)):
        return _EMPTY[kind]
    return "None" if kind in ("NoneNode", "NullNode") else None


def innermost(declarator: Any, kind: str) -> Any:
    """The declarator of that kind inside pointers and arrays, or None."""
    while declarator is not None and kind_of(declarator) != kind:
        declarator = getattr(declarator, "base", None)
    return declarator


def declared_name(declarator: Any) -> str:
    return str(getattr(innermost(declarator, "CNameDeclaratorNode"), "name", ""))


def type_name(base_type: Any) -> str:
    while base_type is not None and not hasattr(base_type, "module_path"):
        base_type = getattr(base_type, "base_type_node", None) or getattr(base_type, "base_type", None)
    if base_type is None or not base_type.name:
        return ""
    name = str(base_type.name)
    if name == "int" and base_type.longness:
        name = {-1: "short", 1: "long"}.get(base_type.longness, "long long")
    return "unsigned " * (base_type.is_basic_c_type and not base_type.signed) + ".".join([*base_type.module_path, name])


def signature_of(function: Any, takes_self: bool, returns: str, span: Span) -> Signature:
    """`function` is a `def`, or the declarator of a `cpdef`."""
    parameters = [_parameter(argument) for argument in function.args]
    if takes_self and parameters and parameters[0].kind != Kind.KEYWORD_ONLY:
        del parameters[0]
    for attribute, kind in (("star_arg", Kind.VAR_POSITIONAL), ("starstar_arg", Kind.VAR_KEYWORD)):
        if star := getattr(function, attribute, None):
            parameters.append(Parameter(str(star.name), kind))
    return Signature(tuple(sorted(parameters, key=lambda parameter: parameter.kind)), returns, span)


def _parameter(argument: Any) -> Parameter:
    name, written = declared_name(argument.declarator), type_name(argument.base_type)
    if not name:
        # A lone word is parsed as a type.
        name, written = written, ""
    default = None if argument.default is None else literal(argument.default) or dotted(argument.default) or "..."
    kind = Kind.KEYWORD_ONLY if argument.kw_only else Kind.POSITIONAL_ONLY if argument.pos_only else Kind.EITHER
    return Parameter(name, kind, default, type=written or dotted(getattr(argument.annotation, "expr", None)))
