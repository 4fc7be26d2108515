"""Old defaults, as a caller can write them."""

import math
import re

from pincheck.fixes.renames import new_name, usage_of
from pincheck.fixes.spelling import Item
from pincheck.flow import bodies, containers, declared
from pincheck.flow.objects import Function
from pincheck.flow.trace import Place
from pincheck.flow.values import Const, force
from pincheck.python.nodes import Literal, Operation
from pincheck.python.walk import dotted, expressions_of, statements_in, subexpressions
from pincheck.uses.use import Invocation, Slot


def _constant(place: Place) -> object:
    callee = place.callee
    if isinstance(callee, Function):
        value = force(bodies.default_of(callee, callee.header.formals[place.index]))
        return containers.OPAQUE if value.probe else containers.constant(value)
    return containers.constant(declared.literal(place.signature.parameters[place.index].default or ""))


def is_default(slot: Slot) -> bool:
    """Whether the argument spells out the default of its parameter."""
    node = slot.argument.value
    if slot.argument.stars or not slot.places or not isinstance(node, Literal):
        return False
    return repr(node.value) == repr(_constant(slot.places[0]))


def written_out(was: Place, place: Place, use: Invocation) -> Item | None:
    """None unless the old default is a constant that means the same to the new code."""
    value = _constant(was)
    if not isinstance(value, str | int | float | None) or (isinstance(value, float) and not math.isfinite(value)):
        return None
    if was.name != place.name and new_name(was, place) != place.name:
        return None
    # What None stands for is up to the body, so it must be treated as before.
    if usage_of(was) != usage_of(place) if value is None else repr(value) in _told_apart(was) - _told_apart(place):
        return None
    return Item(place.name, Const(value), None, place.name, _literal(value, use))


def _told_apart(place: Place) -> set[str]:
    """The constants that the body compares the parameter with."""
    if not isinstance(place.callee, Function):
        return set()
    roots = (root for statement in statements_in(place.callee.body) for root in expressions_of(statement))
    return {
        repr(inner.value)
        for root in roots
        for node in subexpressions(root)
        if isinstance(node, Operation) and node.operator in ("is", "is not", "==", "!=", "in", "not in")
        if any(dotted(operand) == place.name for operand in node.operands)
        for inner in subexpressions(node)
        if isinstance(inner, Literal)
    }


def _literal(value: object, use: Invocation) -> str:
    """In double quotes, unless the call may stand inside a string that has them."""
    text, data = ascii(value), use.frame.file.data
    before = data[data.rfind(b"\n", 0, use.call.start) + 1 : use.call.start]
    return f'"{text[1:-1]}"' if re.fullmatch(r"'[^'\"]*'", text) and not re.search(rb'[fF][rR]?"', before) else text
