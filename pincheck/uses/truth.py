"""Decides a rule's condition for one use, with the constants that the evaluator knows."""

from __future__ import annotations

import re
from itertools import islice, product

from pincheck.flow import containers, declared, expressions, operators
from pincheck.flow.foreign import Boxed
from pincheck.flow.frame import Frame
from pincheck.flow.memo import LEDGER
from pincheck.flow.objects import Instance
from pincheck.flow.values import UNKNOWN, Const, Items, Table, Value, force, members, present
from pincheck.python.nodes import Call, Expression, Name, Node, With
from pincheck.python.walk import last_name, statements_in
from pincheck.rules.applicability import squeezed
from pincheck.rules.conditions import Path, Term, parse_condition
from pincheck.uses.following import follow
from pincheck.uses.sites import Site

_MOST_CASES = 256
_ADDRESS = Const("an address")
"""Equal to neither None nor 0."""
_STORE = rb"\.%b\s*[-+*/]*=(?!=)"


def truth(site: Site, text: str) -> bool | None:
    """It must hold for each item of a list, and is false only if it is so whichever path made the values."""
    condition = parse_condition(text)
    answers = set()
    for case in islice(product(*(_values(site, term) for term in condition.terms.values())), _MOST_CASES):
        outcomes = set()
        for values in islice(product(*map(members, case)), _MOST_CASES):
            frame = Frame(site.use.frame.home)
            frame.env = dict(zip(condition.terms, values, strict=True))
            outcomes.add(operators.truth(force(expressions.evaluate(frame, condition.test))))
        answers.add(outcomes.pop() if len(outcomes) == 1 else None)
    return False if False in answers else None if None in answers else True


def shown(site: Site, text: str) -> dict[str, str]:
    """By parameter, the constant that a condition reads of it, where there is just one."""
    found = {}
    for path in (term.path for term in parse_condition(text).terms.values() if not term.function):
        value, *others = _at(site, path)
        if not others and value is not _ADDRESS and (known := containers.constant(value)) is not containers.OPAQUE:
            steps = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
            found[str(path[0])] = f"`{steps[1:]}` is {known!r}"
    return found


def _values(site: Site, term: Term) -> list[Value]:
    first, frame = str(term.path[0]), site.use.frame
    if term.function in ("mentions", "near"):
        LEDGER.note(frame.file.path, "")
        around = frame.function.node if frame.function and term.function == "near" else Node(0, len(frame.file.data))
        return [Const(squeezed(first) in squeezed(frame.file.text(around)))]
    if term.function == "within":
        return [Const(_is_within(site, first))]
    found = _at(site, term.path)
    if term.function == "given":
        return [_is_given(site, first, value) for value in found]
    if term.function == "type":
        return [_type(value) for value in found]
    if term.function == "len":
        return [Const(len(v.items)) if isinstance(v, Items) and v.exact else operators.fold(len, v) for v in found]
    return found


def _is_within(site: Site, name: str) -> bool:
    frame, start = site.use.frame, site.use.node.start
    block = frame.function.body if frame.function else frame.file.outline.statements
    managers = [s.manager for s in statements_in(block) if isinstance(s, With) and s.start <= start < s.end]
    return name in map(last_name, (*managers, *getattr(frame.function and frame.function.node, "decorators", ())))


def _is_given(site: Site, name: str, value: Value) -> Value:
    given, function = site.get(name), site.use.frame.function
    if not given.is_passed:
        return UNKNOWN if given.is_passed is None else Const(False)
    if len(present(value)) < len(members(value)):
        return UNKNOWN if present(value) else Const(False)
    optional = [formal.name for formal in function.header.formals if formal.default] if function else []
    return UNKNOWN if isinstance(given.node, Name) and given.node.id in optional else Const(True)


def _type(value: Value) -> Value:
    if isinstance(value, Instance):
        return Const(value.cls.symbol.rpartition(".")[2])
    if isinstance(value, Const):
        return Const(type(value.value).__name__)
    return Const(value.kind) if isinstance(value, Items) else Const("dict") if isinstance(value, Table) else UNKNOWN


def _at(site: Site, path: Path) -> list[Value]:
    given = site.get(str(path[0]))
    found = [unboxed(site, given.value, given.node)]
    for step in path[1:]:
        found = [unboxed(site, part, given.node) for value in found for part in _parts(site, value, step)]
    return [_ADDRESS if isinstance(value, Boxed) else value for value in found]


def unboxed(site: Site, value: Value, node: Expression | None) -> Value:
    """The number in an enum member or a ctypes scalar, which `node` is written for."""
    value = force(value)
    if isinstance(value, Boxed) and not value.is_pointer:
        value = force(value.content) if node and _is_untouched(site, node) else UNKNOWN
    return force(value.constant) if isinstance(value, Instance) and value.constant else value


def _is_untouched(site: Site, node: Expression) -> bool:
    """Whether no other code can have written to a ctypes scalar between its making and this use."""
    while isinstance(node, Call):
        if last_name(node).startswith("c_") or not node.arguments:
            return last_name(node).startswith("c_")
        node = node.arguments[0].value
    name, frame, source = last_name(node), site.use.frame, site.locals.source(node)
    if not (frame.function and isinstance(node, Name) and isinstance(source, Call)):
        return name.isupper()
    return len(re.findall(rf"\b{name}\b", frame.file.text(frame.function.node))) == 2


def _parts(site: Site, value: Value, step: str | int) -> list[Value]:
    if isinstance(value, Boxed):
        return [value.content if step == "contents" else UNKNOWN]
    if isinstance(value, Items) and isinstance(step, int):
        return [value.items[step] if value.exact and -len(value.items) <= step < len(value.items) else UNKNOWN]
    if isinstance(value, Items):
        return [_argument(site, force(item), str(step)) for item in value.items] or [UNKNOWN]
    if isinstance(value, Table):
        return [UNKNOWN if step in value.possible else value.entries.get(step, UNKNOWN)]
    return [_argument(site, value, str(step))]


def _argument(site: Site, value: Value, name: str) -> Value:
    """What an object was made with, unless the file may have changed that since."""
    file = site.use.frame.file
    LEDGER.note(file.path, "")
    if not isinstance(value, Instance) or value.arguments is None or re.search(_STORE % name.encode(), file.data):
        return UNKNOWN
    arguments = value.arguments
    trace = follow(site.use.frame.session, value.cls, arguments)
    for index, places in trace.landings.items():
        if any(place.name == name for place in places):
            return UNKNOWN if name in arguments.possible else arguments.values[index]
    if arguments.more_keywords or arguments.more_positional:
        return UNKNOWN
    defaults = (p.default for place in trace.reached for p in place.visible.parameters if p.label == name)
    return declared.literal(next(defaults, None) or "...")
