"""Whether two defaults of a parameter mean the same."""

import re

from pincheck.flow import bodies, containers, declared, expressions
from pincheck.flow.frame import Frame
from pincheck.flow.memo import remember
from pincheck.flow.objects import Function, Instance, Type, core
from pincheck.flow.trace import Place
from pincheck.flow.values import Const, External, Items, Table, Value, force, members
from pincheck.python.nodes import Assign, Exit, Expression, FunctionDef, If, Name, Operation
from pincheck.python.walk import calls_in, dotted, last_name, statements_in, subexpressions

_SENTINEL = re.compile(r"(?i)(?:default|unset|missing|sentinel|no_?value|not_?given|not_?set|undefined)_*$")
_EMPTY = ("empty",)


def differ(old: Place, new: Place) -> bool:
    texts = [place.signature.parameters[place.index].default or "" for place in (old, new)]
    if (
        "..." in texts
        or texts[1].strip("'\"") == "deprecated"
        or (texts[0] == texts[1] and not _is_constant_name(texts[0]))
    ):
        return False
    if _is_unread(old) and _is_unread(new):
        return False
    before, after = _meanings(old), _meanings(new)
    if _is_stub(old) != _is_stub(new) and all(not meanings or not meanings[0] for meanings in (before, after)):
        return False  # Stubs are loose about which kind of nothing a default is.
    if bool(before) != bool(after):
        # A sentinel that the body is not seen to replace stands for something that the caller cannot choose.
        is_sentinel = (before or after)[0] is not None and bool(_SENTINEL.search(texts[bool(before)]))
        return is_sentinel and not (before and _is_on_its_way_out(new))
    if not before or (texts[0] == texts[1] and (len(before) > 1 or len(after) > 1)):
        return False
    if before[0] is None and after[0] is None:
        return False
    if before == [None] and isinstance(after[0], tuple) and after[0][:1] == ("name",):
        return False  # None most often stood for that very class or function.
    are_nothing = all(meanings[-1] in (None, _EMPTY) for meanings in (before, after))
    return not are_nothing and not any(meaning in after for meaning in before)


def _is_constant_name(text: str) -> bool:
    return text.replace(".", "").isidentifier() and text not in ("None", "True", "False") and not _SENTINEL.search(text)


def _is_unread(place: Place) -> bool:
    """A decorated body that works without reading a parameter may only stand in for the code that does."""
    function = place.callee
    if not (isinstance(function, Function) and isinstance(function.node, FunctionDef) and function.node.decorators):
        return False
    body = function.body
    returns = any(isinstance(each, Exit) and each.keyword == "return" and each.value for each in statements_in(body))
    return returns and not any(function.file.mentions(n, body[0].start, body[-1].end) for n in (place.name, "locals"))


def _is_on_its_way_out(place: Place) -> bool:
    """Its sentinel then only tells whether to warn the caller."""
    function = place.callee
    if not (isinstance(function, Function) and function.body):
        return False
    calls = (call for call in calls_in(function.body) if re.search("(?i)deprecat|warn", last_name(call)))
    return any(function.file.mentions(place.name, call.start, call.end) for call in calls)


def _is_stub(place: Place) -> bool:
    return isinstance(place.callee, Function) and place.callee.file.is_stub


def is_retyped(old: Place, new: Place) -> type | None:
    """The class of the old default, if both are literals, and text replaced a number or a number a flag."""
    first, second = (
        containers.constant(declared.literal(p.signature.parameters[p.index].default or "")) for p in (old, new)
    )
    are_literals = all(isinstance(each, str | int | float) for each in (first, second))
    is_counted = isinstance(first, bool) and second not in (0, 1)
    return type(first) if are_literals and (is_counted or isinstance(first, str) != isinstance(second, str)) else None


def _meanings(place: Place) -> list[object]:
    """The default, then what the body puts in its stead. A value that is not known is left out."""
    if isinstance(place.callee, Function):
        return remember(place.callee.memo, ("default", place.index), lambda: _find_meanings(place), [])
    return _find_meanings(place)


def _find_meanings(place: Place) -> list[object]:
    function = place.callee
    if isinstance(function, Function):
        formal = function.header.formals[place.index]
        frame = Frame(function.scope.enclosing())
        replacements = [expressions.evaluate(frame, node) for node in _replacements(function, formal.name)]
        default = force(bodies.default_of(function, formal))
        is_placeholder = _meaning(default) in (None, containers.OPAQUE) or isinstance(default, Instance)
        values = [default, *(replacements if is_placeholder else ())]
        if _SENTINEL.search(place.signature.parameters[place.index].default or "") and not isinstance(default, Const):
            values = replacements
    else:
        values = [declared.literal(place.signature.parameters[place.index].default or "")]
    return [meaning for value in values if (meaning := _meaning(force(value))) is not containers.OPAQUE]


def _meaning(value: Value) -> object:
    if isinstance(value, Instance) and value.constant is not None:
        value = force(value.constant)
    if (isinstance(value, Table) and value.exact and not value.entries) or (
        isinstance(value, Items) and value.exact and not value.items
    ):
        return _EMPTY
    named = core(members(value)[0])
    if (
        isinstance(named, Function | Type | External)
        and not named.symbol.rpartition(".")[2].isupper()
        and named.symbol.rpartition(".")[2].isidentifier()
    ):
        return "name", named.symbol.rpartition(".")[2].lstrip("_")
    known = containers.constant(value)
    return tuple(known) if isinstance(known, list) else known


def _replacements(function: Function, name: str) -> list[Expression]:
    """As in `if name is None: name = 3`, `3 if name is None else name` and `name or 3`."""
    found: list[Expression] = []
    for statement in statements_in(function.body):
        if isinstance(statement, If) and _mentions(statement.test, name):
            inner = statements_in(statement.body + statement.otherwise)
            found += [
                s.value
                for s in inner
                if isinstance(s, Assign) and s.value and dotted(s.targets[0]).rpartition(".")[2].lstrip("_") == name
            ]
        elif isinstance(statement, Assign) and isinstance(value := statement.value, Operation):
            if value.operator == "or" and dotted(value.operands[0]) == name:
                found.append(value.operands[-1])
            elif value.operator == "if" and len(value.operands) == 3 and _mentions(value.operands[1], name):
                found += value.operands[::2]
    return [node for node in found if not _mentions(node, name)]


def _mentions(node: Expression, name: str) -> bool:
    return any(isinstance(inner, Name) and inner.id == name for inner in subexpressions(node))
