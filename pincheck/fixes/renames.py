"""Whether a parameter that is gone lives on under another name."""

import re

from msgspec.structs import replace

from pincheck.checks._words import words
from pincheck.checks.argument_moved import plain
from pincheck.flow import bodies, expressions
from pincheck.flow.objects import Function
from pincheck.flow.trace import Place
from pincheck.flow.values import force
from pincheck.model.signature import Kind
from pincheck.python.nodes import Assign, Attribute, Call, Expression, Name, Statement
from pincheck.python.walk import calls_in, dotted, expressions_of, last_name, statements_in, subexpressions
from pincheck.uses.defaults import differ
from pincheck.uses.definitions import parameter_of

_DEEPEST = 4
_NEGATIONS = "no not non disable disabled skip ignore exclude excluded hide hidden deny insecure unsafe"
_UNITS = (
    "ns us ms s sec secs seconds millis milliseconds minutes hours days bits bytes kb mb gb deg degrees rad radians"
)
_BOUNDS = "min max start stop end first last"
_CHANGE_THE_MEANING = frozenset(f"{_NEGATIONS} {_UNITS} {_BOUNDS}".split())


def names_of(place: Place) -> list[str]:
    starred = (Kind.VAR_POSITIONAL, Kind.VAR_KEYWORD)
    return [each.label for each in place.visible.parameters if each.label and each.kind not in starred]


def new_name(was: Place, callee: Place, depth: int = 0) -> str:
    """Empty unless one new parameter is only spelled otherwise, or is declared and used as the old one was."""
    old, new = names_of(was), names_of(callee)
    gone = [name for name in old if name not in new]
    come = [
        replace(callee, index=index)
        for index, parameter in enumerate(callee.signature.parameters)
        if parameter.label in new and parameter.label not in old
    ]
    if was.name not in gone:
        return ""
    found = [place for place in come if plain(place.name) == plain(was.name)]
    usage = usage_of(was)
    for place in () if found else come:
        is_in_place = old.index(was.name) == new.index(place.name)
        is_placed = (is_in_place or len(gone) == len(come) == 1) if usage else is_in_place and len(old) == len(new)
        if is_placed and _is_declared_alike(was, place) and usage == usage_of(place):
            inner = _passed_on(was), _passed_on(place)
            pairs = zip(*inner, strict=False) if depth < _DEEPEST and len(inner[0]) == len(inner[1]) else [(None, None)]
            found += [place] * all(
                one and other and new_name(one, other, depth + 1) == place.name for one, other in pairs
            )
    return found[0].name if len(found) == 1 else ""


def _passed_on(place: Place) -> list[Place | None]:
    """The parameters that the body hands it to under its own name. That shows nothing unless they were renamed too."""
    function, found = place.callee, list[Place | None]()
    if isinstance(function, Function):
        for call in calls_in(function.body):
            if any(each.keyword == place.name == dotted(each.value) for each in call.arguments):
                callee = force(expressions.evaluate(bodies.open_frame(function), call.function))
                found.append(parameter_of(function.scope.module.session, callee, place.name))
    return found


def _is_declared_alike(was: Place, place: Place) -> bool:
    is_other = (words(was.name) ^ words(place.name)) & _CHANGE_THE_MEANING
    if is_other or f"{was.name}s" == place.name or f"{place.name}s" == was.name:
        return False
    if len({_type(was), _type(place)} - {""}) > 1:
        return False
    defaults = [each.signature.parameters[each.index].default for each in (was, place)]
    return None in defaults or not differ(was, place)


def _type(place: Place) -> str:
    callee = place.callee
    if not isinstance(callee, Function):
        return place.signature.parameters[place.index].type
    annotation = callee.header.formals[place.index].annotation
    return "".join(callee.file.text(annotation).split()) if annotation else ""


def usage_of(place: Place) -> set[str]:
    """What the body does with the parameter, and the rest of its file with an attribute of that name, unnamed."""
    function, name = place.callee, place.name
    if not isinstance(function, Function):
        return set()
    found = {use for statement in statements_in(function.body) for use in _uses(function, statement, name)}
    word = re.escape(name)
    if any(re.search(rf"\._*{word}\b", use) for use in found):
        found |= {line.strip() for line in function.file.data.decode().split("\n") if re.search(rf"\._*{word}\b", line)}
    return {re.sub(rf"(?<![^\W_]){word}\b", "?", "".join(use.split()).replace("'", '"')) for use in found}


def _uses(function: Function, statement: Statement, name: str) -> list[str]:
    """For each read of the name, the smallest expression or statement around it."""

    def is_read(node: Expression | None) -> bool:
        return isinstance(node, Name) and node.id == name

    found = []
    for root in expressions_of(statement):
        if is_read(root):
            targets = statement.targets if isinstance(statement, Assign) else ()
            found.append(f"{type(statement).__name__}:{','.join(map(dotted, targets))}")
        for node in subexpressions(root):
            if isinstance(node, Call):
                arguments = enumerate(node.arguments)
                found += [f"{last_name(node)}({each.keyword or at})" for at, each in arguments if is_read(each.value)]
                inner: tuple[Expression, ...] = (node.function,)
            else:
                inner = (node.value,) if isinstance(node, Attribute) else getattr(node, "operands", ())
            found += [function.file.text(node)] * any(map(is_read, inner))
    return found
