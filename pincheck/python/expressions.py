"""Lowers tree-sitter's expressions."""

import ast
import re
import warnings
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import TypeVar

import tree_sitter_python
from tree_sitter import Language
from tree_sitter import Node as Syntax

from pincheck.model.signature import Kind
from pincheck.python.nodes import (
    Argument,
    Attribute,
    Call,
    Clause,
    Comprehension,
    Expression,
    Formal,
    Lambda,
    Literal,
    Name,
    Operation,
)

T = TypeVar("T")

LANGUAGE = Language(tree_sitter_python.language())
_IDENTIFIER, _ARGUMENT_LIST, _KEYWORD_ARGUMENT = (
    LANGUAGE.id_for_node_kind(name, True) for name in ("identifier", "argument_list", "keyword_argument")
)
_ONE_LINE_STRING = re.compile(rb"'[^'\\\n]*'|\"[^\"\\\n]*\"")
_DOTTED = re.compile(rb"(?!None\.|True\.|False\.)[A-Za-z_][\w.]*")
_LARGEST_INTEGER = 2**63


def parts(node: Syntax) -> list[Syntax]:
    """The named children, without comments and line continuations."""
    children = node.named_children
    for child in children:
        if child.is_extra:
            return [each for each in children if not each.is_extra]
    return children


def text_of(node: Syntax, data: bytes) -> str:
    start, end = node.byte_range
    return data[start:end].decode()


def lower(node: Syntax, data: bytes) -> Expression:
    kind = node.kind_id
    if kind == _IDENTIFIER:
        start, end = node.byte_range
        return Name(start, end, data[start:end].decode())
    return _BY_KIND.get(kind, _other)(node, data)


def by_kind(table: Mapping[str, T]) -> dict[int, T]:
    """The same table by the grammar's numbers, which a node gives without making a string."""
    names = {number: LANGUAGE.node_kind_for_id(number) or "" for number in range(LANGUAGE.node_kind_count)}
    return {number: table[name] for number, name in names.items() if name in table}


def lower_field(node: Syntax, name: str, data: bytes) -> Expression:
    child = node.child_by_field_name(name)
    return Operation(node.end_byte, node.end_byte, "?") if child is None else lower(child, data)


def lower_optional(node: Syntax, name: str, data: bytes) -> Expression | None:
    child = node.child_by_field_name(name)
    return None if child is None else lower(child, data)


def lower_arguments(node: Syntax | None, data: bytes) -> tuple[Argument, ...]:
    if node is None:
        return ()
    arguments = []
    for child in node.named_children if node.kind_id == _ARGUMENT_LIST else [node]:
        (start, end), kind = child.byte_range, child.kind_id
        if kind == _IDENTIFIER:
            arguments.append(Argument(start, end, Name(start, end, data[start:end].decode())))
        elif kind == _KEYWORD_ARGUMENT:
            inner = child.children
            arguments.append(Argument(start, end, lower(inner[-1], data), text_of(inner[0], data)))
        elif kind in _STARS:
            arguments.append(Argument(start, end, lower(child.named_children[-1], data), "", _STARS[kind]))
        elif not child.is_extra:
            arguments.append(Argument(start, end, _BY_KIND.get(kind, _other)(child, data)))
    return tuple(arguments)


def lower_formals(node: Syntax | None, data: bytes) -> tuple[Formal, ...]:
    formals: list[Formal] = []
    kind = Kind.EITHER
    for child in parts(node) if node else ():
        form, (start, end) = child.type, child.byte_range
        if form == "identifier":
            formals.append(Formal(start, end, data[start:end].decode(), kind))
        elif form == "positional_separator":
            formals = [Formal(f.start, f.end, f.name, Kind.POSITIONAL_ONLY, f.default, f.annotation) for f in formals]
        elif form == "keyword_separator":
            kind = Kind.KEYWORD_ONLY
        else:
            has_parts = form in ("typed_parameter", "default_parameter", "typed_default_parameter")
            spelling = text_of((has_parts and child.child(0)) or child, data)
            own = Kind.VAR_KEYWORD if spelling[:2] == "**" else Kind.VAR_POSITIONAL if spelling[:1] == "*" else kind
            default = lower_optional(child, "value", data) if "default" in form else None
            annotation = lower_optional(child, "type", data) if "typed" in form else None
            formals.append(Formal(start, end, spelling.lstrip("* "), own, default, annotation))
            if own is Kind.VAR_POSITIONAL:
                kind = Kind.KEYWORD_ONLY
    return tuple(formals)


def _operation(operator: str) -> Callable[[Syntax, bytes], Expression]:
    def lowering(node: Syntax, data: bytes) -> Expression:
        operands = tuple([lower(child, data) for child in node.named_children if not child.is_extra])
        return Operation(node.start_byte, node.end_byte, operator, operands)

    return lowering


_other = _operation("?")
_tuple = _operation("tuple")


def _constant(value: bool | None) -> Callable[[Syntax, bytes], Expression]:
    return lambda node, _: Literal(node.start_byte, node.end_byte, value)


def _inner(node: Syntax, data: bytes) -> Expression:
    inner = parts(node)
    return lower(inner[0], data) if inner else _other(node, data)


def _attribute(node: Syntax, data: bytes) -> Expression:
    start, end = node.byte_range
    if _DOTTED.fullmatch(data, start, end):
        return _dotted(start, data[start:end].decode())
    inner = node.children
    return Attribute(start, end, lower(inner[0], data), data[inner[-1].start_byte : end].decode())


def _dotted(start: int, text: str) -> Expression:
    """Splitting the text costs far less than asking for a node's children."""
    first, *names = text.split(".")
    end = start + len(first)
    value: Expression = Name(start, end, first)
    for name in names:
        end += len(name) + 1
        value = Attribute(start, end, value, name)
    return value


def _call(node: Syntax, data: bytes) -> Expression:
    (start, end), inner = node.byte_range, node.children
    function = lower(inner[0], data)
    arguments = () if end - function.end == len("()") else lower_arguments(inner[-1], data)
    if type(function) is Operation and function.operator == "*" and len(function.operands) == 1:
        # The grammar reads `[*f(x)]` as a call of `*f`.
        call = Call(function.operands[0].start, end, function.operands[0], arguments)
        return Operation(start, end, "*", (call,))
    return Call(start, end, function, arguments)


def _number(node: Syntax, data: bytes) -> Expression:
    text = text_of(node, data)
    try:
        value = int(text, 0) if node.type == "integer" else float(text)
    except ValueError:
        return _other(node, data)
    return Literal(node.start_byte, node.end_byte, value) if value < _LARGEST_INTEGER else _other(node, data)


def _string(node: Syntax, data: bytes) -> Expression:
    start, end = node.byte_range
    if _ONE_LINE_STRING.fullmatch(data, start, end):
        return Literal(start, end, data[start + 1 : end - 1].decode())
    inner = node.named_children
    opening = inner[0].end_byte
    prefix = data[start:opening].lower()
    if b"f" in prefix or b"t" in prefix:
        return Operation(start, end, "text", tuple(_piece(child, data) for child in inner[1:-1]))
    if b"b" in prefix:
        return Operation(start, end, "bytes")
    content = data[opening : inner[-1].start_byte]
    if b"\\" not in content or b"r" in prefix:
        return Literal(start, end, content.decode())
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return Literal(start, end, ast.literal_eval(data[start:end].decode()).encode().decode())
    except (SyntaxError, ValueError):
        return Operation(start, end, "?")


def _piece(node: Syntax, data: bytes) -> Expression:
    if node.type != "interpolation":
        plain = not node.named_children
        return Literal(*node.byte_range, text_of(node, data)) if plain else Operation(*node.byte_range, "?")
    value = lower_field(node, "expression", data)
    return value if node.child_count == 3 else Operation(node.start_byte, node.end_byte, "?", (value,))


def _concatenation(node: Syntax, data: bytes) -> Expression:
    pieces = tuple(lower(child, data) for child in parts(node))
    if all(isinstance(piece, Literal) for piece in pieces):
        return Literal(*node.byte_range, "".join(str(piece.value) for piece in pieces if isinstance(piece, Literal)))
    return Operation(node.start_byte, node.end_byte, "text", pieces)


def _chain(node: Syntax, data: bytes) -> Expression:
    """Flattens `a + b + c`, so that a long chain is not a deep one."""
    start, end = node.byte_range
    kind, operator, operands = node.type, "", []
    while node.type == kind:
        symbol = node.child_by_field_name("operator")
        if symbol is None or (operator and symbol.type != operator):
            break
        operator = symbol.type
        inner = node.named_children
        operands.append(lower(inner[-1], data))
        node = inner[0]
    if not operator:
        return _other(node, data)
    operands.append(lower(node, data))
    return Operation(start, end, operator, tuple(reversed(operands)))


def _unary(node: Syntax, data: bytes) -> Expression:
    operator, operand = node.children[0].type, lower_field(node, "argument", data)
    if data.startswith(b"*", node.start_byte):  # The parser was shown another operator.
        return Operation(node.start_byte, node.end_byte, "*", (operand,))
    if operator == "-" and isinstance(operand, Literal) and isinstance(operand.value, (int, float)):
        return Literal(node.start_byte, node.end_byte, -operand.value)
    return Operation(node.start_byte, node.end_byte, "unary" + operator, (operand,))


def _comparison(node: Syntax, data: bytes) -> Expression:
    start, end = node.byte_range
    if len(inner := node.children) == 3:
        return Operation(start, end, inner[1].type, (lower(inner[0], data), lower(inner[2], data)))
    operands = [lower(child, data) for child in parts(node)]
    operators = [child.type for child in node.children_by_field_name("operators")]
    pairs = tuple(Operation(start, end, *pair) for pair in zip(operators, pairwise(operands), strict=False))
    return pairs[0] if len(pairs) == 1 else Operation(start, end, "and" if pairs else "?", pairs)


def _subscript(node: Syntax, data: bytes) -> Expression:
    value, *rest = parts(node)
    if node.type == "generic_type":
        rest = parts(rest[0])
    indices = tuple([lower(child, data) for child in rest])
    index = indices[0] if len(indices) == 1 else Operation(value.end_byte, node.end_byte, "tuple", indices)
    return Operation(node.start_byte, node.end_byte, "[]", (lower(value, data), index))


def _slice(node: Syntax, data: bytes) -> Expression:
    bounds: list[Expression] = [Literal(node.start_byte, node.start_byte, None)] * 3
    position = 0
    for child in node.children:
        if child.type == ":":
            position = min(position + 1, 2)
        elif not child.is_extra:
            bounds[position] = lower(child, data)
    return Operation(node.start_byte, node.end_byte, "slice", tuple(bounds))


def _dictionary(node: Syntax, data: bytes) -> Expression:
    operands: list[Expression] = []
    for child in parts(node):
        if child.type == "pair":
            operands += lower_field(child, "key", data), lower_field(child, "value", data)
        else:
            operands += Operation(child.start_byte, child.start_byte, "**"), _inner(child, data)
    return Operation(node.start_byte, node.end_byte, "dict", tuple(operands))


def _comprehension(kind: str) -> Callable[[Syntax, bytes], Expression]:
    def lowering(node: Syntax, data: bytes) -> Expression:
        element, *rest = parts(node)
        clauses: list[Clause] = []
        for child in rest:
            if child.type == "for_in_clause":
                target, source = lower_field(child, "left", data), lower_field(child, "right", data)
                clauses.append(Clause(*child.byte_range, target, source, ()))
            elif clauses:
                last = clauses[-1]
                conditions = (*last.conditions, _inner(child, data))
                clauses[-1] = Clause(last.start, child.end_byte, last.target, last.iterable, conditions)
        return Comprehension(node.start_byte, node.end_byte, kind, lower(element, data), tuple(clauses))

    return lowering


def _lambda(node: Syntax, data: bytes) -> Expression:
    formals = lower_formals(node.child_by_field_name("parameters"), data)
    return Lambda(node.start_byte, node.end_byte, formals, lower_field(node, "body", data))


def _tuple_pattern(node: Syntax, data: bytes) -> Expression:
    return _inner(node, data) if node.child_count == 3 and node.named_child_count == 1 else _tuple(node, data)


def _yield(node: Syntax, data: bytes) -> Expression:
    delegates = node.child_count > 1 and node.children[1].type == "from"
    return _operation("yield from" if delegates else "yield")(node, data)


_LOWERINGS: dict[str, Callable[[Syntax, bytes], Expression]] = {
    "attribute": _attribute,
    "member_type": _attribute,
    "call": _call,
    "integer": _number,
    "float": _number,
    "string": _string,
    "concatenated_string": _concatenation,
    "true": _constant(True),
    "false": _constant(False),
    "none": _constant(None),
    "ellipsis": _operation("..."),
    "binary_operator": _chain,
    "boolean_operator": _chain,
    "union_type": _operation("|"),
    "unary_operator": _unary,
    "not_operator": _operation("not"),
    "comparison_operator": _comparison,
    "conditional_expression": _operation("if"),
    "named_expression": _operation(":="),
    "subscript": _subscript,
    "generic_type": _subscript,
    "slice": _slice,
    "dictionary": _dictionary,
    "list": _operation("list"),
    "set": _operation("set"),
    "tuple": _tuple,
    "expression_list": _tuple,
    "pattern_list": _tuple,
    "list_pattern": _tuple,
    "pair": _tuple,
    "tuple_pattern": _tuple_pattern,
    "list_splat": _operation("*"),
    "list_splat_pattern": _operation("*"),
    "list_comprehension": _comprehension("list"),
    "set_comprehension": _comprehension("set"),
    "generator_expression": _comprehension("iterator"),
    "dictionary_comprehension": _comprehension("dict"),
    "lambda": _lambda,
    "await": _operation("await"),
    "yield": _yield,
    "parenthesized_expression": _inner,
    "as_pattern_target": _inner,
    "type": _inner,
}
_BY_KIND = by_kind(_LOWERINGS)
_STARS = by_kind({"list_splat": 1, "dictionary_splat": 2})
