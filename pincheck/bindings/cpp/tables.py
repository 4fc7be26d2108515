"""Structs and arrays that are filled by initialiser lists, as the C API's tables are."""

from collections.abc import Sequence

from msgspec import Struct
from tree_sitter import Node

from pincheck.bindings.cpp.conditions import FIRST_ARM, LAST_ARM_END, NEXT_ARM
from pincheck.bindings.cpp.lookup import Written, find_initialiser
from pincheck.bindings.cpp.operands import NAMES, constant_string, has_own_error, uncast
from pincheck.bindings.cpp.values import Call, Expression, Frame, Value
from pincheck.bindings.syntax import field, field_text, parts, text_of

MOST_INDIRECTIONS = 6


class Fields(Struct, frozen=True):
    values: dict[str, Expression]
    """Without those that are zero."""
    is_whole: bool


def bare(node: Node) -> Node:
    """Without `&` and casts of any kind."""
    while True:
        node, inner = uncast(node), None
        if node.type in ("cast_expression", "compound_literal_expression"):
            inner = field(node, "value")
        elif node.type == "pointer_expression":
            inner = field(node, "argument")
        elif node.type == "call_expression" and len(arguments := parts(field(node, "arguments"))) == 1:
            # `(T)(f)` parses as a call where the grammar cannot know that T is a type.
            callee = field_text(node, "function")
            inner = arguments[0] if callee.startswith("(") or callee.partition("<")[0].endswith("_cast") else None
        elif node.type == "binary_expression" and field_text(node, "operator") == "&":
            inner = field(node, "right") if field_text(node, "left").startswith("(") else None
        if inner is None:
            return node
        node = inner


def is_null(node: Node) -> bool:
    return text_of(bare(node)) in ("0", "NULL", "nullptr", "0L")


def initial_value(value: Value) -> Expression | None:
    """What a variable starts as, through any others that it is set to. Other expressions stand for themselves."""
    for _ in range(MOST_INDIRECTIONS):
        if isinstance(value, Call) and value.at.node.type == "initializer_list":
            return value.at
        if not isinstance(value, Expression):
            return None
        node, frame = bare(value.node), value.frame
        if node.type not in NAMES:
            return Expression(node, frame)
        if holder := frame.holder(text_of(node)):
            value = holder.variables[text_of(node)]
            continue
        found = find_initialiser(Written(text_of(node), frame.context))
        body = found and found.entity.body and found.context.source.parse_body(found.entity.body, False)
        value = Expression(body[0], Frame(found.context, body[1])) if found and body else None
    return None


def string_of(value: Value) -> str | None:
    if isinstance(value, str):
        return value
    initial = initial_value(value)
    if not initial:
        return None
    pieces = parts(initial.node) if initial.node.type == "concatenated_string" else [initial.node]
    strings = [constant_string(piece) for piece in pieces]
    return None if None in strings else "".join(map(str, strings))


def fields_of(value: Value, layout: Sequence[str]) -> Fields:
    """A struct's fields. Of the arms of an `#if` only the first is counted, since each fills the same places."""
    initial = initial_value(value)
    if not initial or initial.node.type != "initializer_list":
        return Fields({}, False)
    values: dict[str, Expression] = {}
    position = 0
    in_later_arm: list[bool] = []
    for item in initial.node.named_children:
        mark = text_of(item) if item.type == "comment" else ""
        if mark:
            ends = bool(in_later_arm) and mark in (NEXT_ARM, LAST_ARM_END)
            in_later_arm[len(in_later_arm) - ends :] = {FIRST_ARM: [False], NEXT_ARM: [True]}.get(mark, [])
            continue
        name = "".join(layout[position : position + 1])
        if item.type == "initializer_pair":
            name, item = field_text(item, "designator").lstrip(". "), field(item, "value") or item
            position = layout.index(name) if name in layout else len(layout)
        elif any(in_later_arm):
            continue
        position += 1
        if not is_null(item):
            values.setdefault(name, Expression(item, initial.frame))
    return Fields(values, not has_own_error(initial.node))


def rows_of(value: Value, layout: Sequence[str]) -> list[Fields]:
    """An array of structs, without its terminator. A row that could not be read is not whole."""
    initial = initial_value(value)
    if not initial or initial.node.type != "initializer_list":
        return [Fields({}, False)]
    items = [item for item in parts(initial.node) if not is_null(item)]
    rows = [fields_of(Expression(item, initial.frame), layout) for item in items]
    return [row for row in rows if row.values or not row.is_whole] + [Fields({}, False)] * has_own_error(initial.node)
