"""Folds operators over constants and known containers."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from pincheck.flow import classes, containers
from pincheck.flow.containers import OPAQUE, constant, is_probe, lifted
from pincheck.flow.objects import Bound, Function, Instance, Type
from pincheck.flow.values import (
    PARAMETER,
    PROBE,
    SOMETHING,
    UNKNOWN,
    Const,
    External,
    Items,
    Passed,
    Table,
    Union,
    Unknown,
    Value,
    members,
)

_LONGEST_TEXT = 10_000
BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "|": operator.or_,
    "&": operator.and_,
    "^": operator.xor,
}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda needle, text: needle in text,
    "not in": lambda needle, text: needle not in text,
    "is": operator.is_,
    "is not": operator.is_not,
}
_TEXT_METHODS = frozenset(
    {
        "endswith",
        "format",
        "isdigit",
        "join",
        "lower",
        "lstrip",
        "partition",
        "removeprefix",
        "removesuffix",
        "replace",
        "rpartition",
        "rsplit",
        "rstrip",
        "split",
        "startswith",
        "strip",
        "upper",
    }
)


def vague(*values: Value) -> Value:
    result = UNKNOWN
    for value in values:
        if value.probe or (isinstance(value, Items) and is_probe(value)):
            return PROBE
        if value is PARAMETER:
            result = value
    return result


def fold(function: Callable[..., Any], *values: Value) -> Value:
    operands = [constant(value) for value in values]
    if any(operand is OPAQUE for operand in operands):
        return vague(*values)
    try:
        result = function(*operands)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return vague(*values)
    too_large = (isinstance(result, str) and len(result) > _LONGEST_TEXT) or (
        isinstance(result, int) and result.bit_length() > 128
    )
    return UNKNOWN if too_large else lifted(result, any(is_probe(value) for value in values))


def binary(symbol: str, left: Value, right: Value) -> Value:
    if isinstance(left, Items) and symbol in ("+", "|"):
        return containers.extended(left, right)
    if isinstance(left, Table) and symbol == "|":
        return containers.updated(left, right)
    first, second = constant(left), constant(right)
    are_numbers = isinstance(first, (int, float)) and isinstance(second, (int, float))
    if symbol in ("*", "**", "<<") and not (are_numbers and (symbol == "*" or abs(second) <= 128)):
        return vague(left, right)
    if (
        symbol == "%"
        and isinstance(first, str)
        and first.count("%") != first.count("%s") + first.count("%r") + first.count("%d")
    ):
        return vague(left, right)
    return fold(BINARY[symbol], left, right)


def text_method(receiver: Const, name: str, arguments: list[Value]) -> Value:
    text = receiver.value
    if not isinstance(text, str) or name not in _TEXT_METHODS:
        return vague(receiver)
    if name == "format" and text.count("{") != text.count("{}") + text.count("{!r}"):
        return vague(receiver, *arguments)
    return fold(getattr(str, name), receiver, *arguments)


def compare(symbol: str, left: Value, right: Value) -> Value:
    if isinstance(left, Union) and symbol in ("is", "is not"):
        answers = {constant(compare(symbol, member, right)) for member in left.members}
        return Const(answers.pop(), left.probe) if answers in ({True}, {False}) else vague(left, right)
    answer: bool | None = None
    if symbol in ("in", "not in") and not isinstance(right, Const):
        answer = containers.contains(right, left)
    elif symbol in ("is", "is not"):
        answer = _same(left, right)
    else:
        return fold(COMPARISONS[symbol], left, right)
    return (
        vague(left, right) if answer is None else Const(answer == (symbol in ("in", "is")), left.probe or right.probe)
    )


def _same(left: Value, right: Value) -> bool | None:
    if isinstance(left, Const) and isinstance(right, Const):
        return (
            left.value is right.value
            if isinstance(right.value, bool | None) or isinstance(left.value, bool | None)
            else None
        )
    if left is right and (
        isinstance(left, (Function, Type)) or (isinstance(left, Instance) and left.arguments is not None)
    ):
        return True
    if isinstance(left, Instance) and isinstance(right, Instance) and left.constant and right.constant:
        return True if left.cls is right.cls and left.constant is right.constant else None
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Const) and is_object(other) and (other is not SOMETHING or one.value is None):
            return False
    return None


def is_object(value: Value) -> bool:
    """Whether it is certainly not a constant. An annotation is not trusted to rule out None."""
    if isinstance(value, Instance):
        return value.exact
    if isinstance(value, (Items, Table)):
        return value.exact or value.tracked
    return value is SOMETHING or not isinstance(value, (Unknown, Const, Union, External))


def truth(value: Value) -> bool | None:
    if isinstance(value, Const):
        return bool(value.value)
    if isinstance(value, Union):
        answers = {truth(member) for member in members(value)}
        return answers.pop() if len(answers) == 1 else None
    if isinstance(value, Table):
        Passed.shapes += value.tracked
        return True if value.entries.keys() - value.possible else False if value.exact else None
    if isinstance(value, Items):
        Passed.shapes += value.tracked
        return bool(value.items) if value.exact and value.kind in ("tuple", "list", "set") else None
    if (
        isinstance(value, Instance)
        and value.exact
        and all(isinstance(e, classes.Class) for e in classes.order(value.cls))
    ):
        return None if any(classes.lookup(value.cls, name) for name in ("__bool__", "__len__")) else True
    return True if isinstance(value, (Function, Bound, Type)) or hasattr(value, "location") else None


def as_probe(value: Value) -> Value:
    """The same value, known to depend on the revision."""
    if isinstance(value, Const):
        return Const(value.value, True)
    if isinstance(value, Items) and constant(value) is not OPAQUE:
        return lifted(constant(value), True)
    return PROBE if all(isinstance(member, (Const, Unknown)) for member in members(value)) else value
