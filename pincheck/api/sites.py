"""Where a module or a class body binds or changes each name, and under which branches."""

from msgspec import Struct

from pincheck.python.nodes import (
    Assign,
    Attribute,
    Block,
    Call,
    ClassDef,
    Evaluate,
    FunctionDef,
    Import,
    Name,
    Operation,
    Statement,
)
from pincheck.python.walk import COMPOUND, blocks_of, dotted, targets_of

Route = tuple[tuple[Statement, int], ...]
"""The enclosing statements, each with the index of the block taken."""

STAR = "*"
GAP = r"\s*(?:#[^\n]*\n\s*)*"
"""A pattern for what may stand between two tokens inside brackets."""
MUTATORS = frozenset(
    {
        "add",
        "append",
        "clear",
        "discard",
        "extend",
        "insert",
        "pop",
        "popitem",
        "remove",
        "reverse",
        "setdefault",
        "sort",
        "update",
    }
)


class Site(Struct, frozen=True, eq=False):
    statement: Statement
    route: Route
    mutates: bool = False


def sites_of(block: Block) -> dict[str, list[Site]]:
    """In source order. A store to an attribute is under its dotted name, and a star import under `STAR`."""
    sites: dict[str, list[Site]] = {}
    _collect(block, (), sites)
    return sites


def changes(statement: Statement) -> list[tuple[str, bool]]:
    """The names that a statement binds, and those whose containers it mutates (marked True)."""
    if type(statement) is Import:
        return [(statement.binds, False)]
    if type(statement) is FunctionDef or type(statement) is ClassDef:
        return [(statement.name, False)]
    if type(statement) is Evaluate:
        method = statement.value.function if type(statement.value) is Call else None
        if type(method) is Attribute and method.name in MUTATORS and type(method.value) is Name:
            return [(method.value.id, True)]
        return []
    if type(statement) is Assign and len(statement.targets) == 1 and type(target := statement.targets[0]) is Name:
        return [(target.id, False)]
    found = []
    for target in targets_of(statement):
        is_item = isinstance(target, Operation) and target.operator == "[]"
        if name := dotted(target.operands[0] if isinstance(target, Operation) and is_item else target):
            found.append((name, is_item))
    return found


def _collect(block: Block, route: Route, sites: dict[str, list[Site]]) -> None:
    for statement in block:
        for name, mutates in changes(statement):
            sites.setdefault(name, []).append(Site(statement, route, mutates))
        if type(statement) in COMPOUND:
            for index, inner in enumerate(blocks_of(statement)):
                _collect(inner, (*route, (statement, index)), sites)


def mutation_of(name: str) -> bytes:
    """A pattern for text that changes the container which a name holds."""
    subscripts = r"(?:\[(?:[^\[\]]|\[[^\]]*\])*\])+"
    return rf"{name}(?:\.(?:{'|'.join(sorted(MUTATORS))})\(|{subscripts} *[-+|]?=[^=])|del +{name}\[".encode()
