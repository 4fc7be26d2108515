"""Integer constant expressions, such as the values of enumerators."""

import operator
from collections.abc import Callable, Mapping

from tree_sitter import Node

from pincheck.bindings.cpp.operands import uncast
from pincheck.bindings.literals import python_literal
from pincheck.bindings.syntax import field, field_text, parse, parts, text_of

MOST_NESTED = 40
_BINARY: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "|": operator.or_,
    "&": operator.and_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
}


def integer_value(text: str, known: Mapping[str, int]) -> int | None:
    if (simple := _literal(text, known)) is not None:
        return simple
    root = parse("c", f"int v = {text};".encode("utf-8", "replace"))
    return None if root.has_error else _value(field(field(parts(root)[0], "declarator"), "value"), known, 0)


def _literal(text: str, known: Mapping[str, int]) -> int | None:
    literal = python_literal(text) or ""
    return int(literal) if literal.lstrip("-").isdigit() else known.get(text)


def _value(node: Node | None, known: Mapping[str, int], depth: int) -> int | None:
    # A cast may wrap the value around.
    if node is None or depth > MOST_NESTED or (node.type == "cast_expression" and "-" in text_of(node)):
        return None
    node = uncast(node)
    sign = field_text(node, "operator")
    if node.type == "unary_expression" and sign in ("-", "+"):
        operand = _value(field(node, "argument"), known, depth + 1)
        return operand and (-operand if sign == "-" else operand)
    if node.type != "binary_expression":
        return _literal(text_of(node), known)
    left, right = (_value(field(node, side), known, depth + 1) for side in ("left", "right"))
    if left is None or right is None or sign not in _BINARY or (sign in ("<<", ">>") and not 0 <= right < 64):
        return None
    result = _BINARY[sign](left, right)
    return result if abs(result) < 1 << 64 else None
