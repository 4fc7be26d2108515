"""The calls of one name in a file, as text shows them at any commit."""

import re
from collections.abc import Iterator

from msgspec import Struct

from pincheck.python.file import PythonFile
from pincheck.python.nodes import Assign, Block, Call, ClassDef, Expression, FunctionDef, Operation
from pincheck.python.origins import Locals
from pincheck.python.walk import expressions_of, last_name, statements_in, subexpressions

Place = int | str
"""A position or a keyword."""
_IMPORTED_AS = re.compile(r"\b(\w+) +as +(\w+)")
_ASSIGNED = re.compile(r"(?m)\b(\w+) *= *(?:\w+\.)*(\w+) *(?:#|$)")


class Passed(Struct, frozen=True):
    text: str
    origin: tuple[str, ...]


class Written(Struct, frozen=True, eq=False):
    path: str
    start: int
    end: int
    scope: str
    parameters: tuple[str, ...]
    """Of the function that holds it."""
    arguments: dict[Place, Passed]
    targets: tuple[str, ...]
    """What its result is unpacked into."""


def calls_named(file: PythonFile, wanted: frozenset[str]) -> list[Written]:
    """Also those under a name that the file gives to one of these."""
    if not any(map(file.mentions, wanted)):
        return []
    names = {*wanted, *(alias for alias, original in aliases(file) if original in wanted)}
    return sorted(_in_block(file, names, file.outline.statements, "", ()), key=lambda call: (call.start, call.end))


def aliases(file: PythonFile) -> list[tuple[str, str]]:
    """Each name that `as` or a plain assignment gives, in any scope, with the name that it stands for."""
    text = file.data.decode()
    return [*(found[::-1] for found in _IMPORTED_AS.findall(text)), *_ASSIGNED.findall(text)]


def _in_block(
    file: PythonFile, names: set[str], block: Block, scope: str, parameters: tuple[str, ...]
) -> Iterator[Written]:
    known = Locals(block)
    for statement in statements_in(block):
        roots = expressions_of(statement)
        if isinstance(statement, FunctionDef | ClassDef):
            roots, inner = statement.decorators, f"{scope}.{statement.name}".lstrip(".")
            if isinstance(statement, ClassDef):
                yield from _in_block(file, names, statement.body, inner, ())
            elif any(file.mentions(name, statement.start, statement.end) for name in names):
                formals = file.header(statement).formals
                roots += tuple(formal.default for formal in formals if formal.default)
                yield from _in_block(file, names, file.body(statement), inner, tuple(formal.name for formal in formals))
        target = statement.targets[0] if isinstance(statement, Assign) else None
        targets = tuple(map(file.text, target.operands)) if isinstance(target, Operation) else ()
        for node in (node for root in roots for node in subexpressions(root)):
            if isinstance(node, Call) and last_name(node.function) in names:
                arguments = {
                    place: Passed("".join(file.text(value).split()), known.origin(value))
                    for place, value in _places(node, known)
                }
                yield Written(file.path, node.start, node.end, scope, parameters, arguments, targets)


def _places(call: Call, known: Locals) -> Iterator[tuple[Place, Expression]]:
    position = 0
    for argument in call.arguments:
        if argument.keyword or argument.stars == 2:
            yield argument.keyword or "**", argument.value
            continue
        *_, source = known.chain(argument.value)
        is_spread = argument.stars and isinstance(source, Operation) and source.operator in ("tuple", "list")
        for value in source.operands if is_spread and isinstance(source, Operation) else (argument.value,):
            yield position, value
            position += 1
