"""Reasons to hold back a break. Libraries are more dynamic than projects, and nobody here can mend their code."""

from collections.abc import Iterable, Iterator

from pincheck.flow.imports import Imported
from pincheck.flow.modules import Module
from pincheck.python.nodes import Attribute, Block, Call, ClassDef, Exit, If, Import, Operation
from pincheck.python.walk import blocks_of, dotted, expressions_of, last_name, subexpressions
from pincheck.uses.use import Invocation, Override, Reference, Use

Extent = tuple[int, int]


def rests_on_inference(use: Use) -> bool:
    """Such a use counts only if it was sound before a move, which shows that the inference holds."""
    if isinstance(use, Reference):
        return not isinstance(use.member.owner, Module) or _is_listed(use.member.owner, use.name)
    if not isinstance(use, Invocation):
        return not isinstance(use, Override)
    callee = use.call.function
    receiver = callee.value if isinstance(callee, Attribute) else callee
    if isinstance(receiver, Call):
        return last_name(receiver) != "super" or any(dotted(a.value) != "self" for a in receiver.arguments[1:])
    path = dotted(receiver)
    local = use.frame.env.get(path.partition(".")[0]) if use.frame.function else None
    return path not in ("self", "cls") and not (path and (local is None or isinstance(local, Imported)))


def _is_listed(module: Module, name: str) -> bool:
    """Code may make a name from a string in ways that are not seen."""
    scope = module.source
    if scope is None or "__getattr__" in scope.sites:
        return False
    return any(f"{quote}{name}{quote}".encode() in scope.file.data for quote in "'\"")


def alternatives(use: Use, uses: Iterable[Use]) -> list[Use]:
    """The uses of the same package on the other sides of the undecided tests that this one is under."""
    function = use.frame.function
    sides = list(_other_sides(function.body if function else use.frame.file.outline.statements, use.node.start))
    return [
        other
        for other in uses
        if other.package == use.package
        and not (other.guards.reason or other.unchecked)
        and any(start <= other.node.start < end for start, end in sides)
    ]


def has_same_role(one: Use, other: Use) -> bool:
    if isinstance(one.node, Import) and isinstance(other.node, Import):
        return one.node.binds == other.node.binds
    return type(one) is type(other) and one.name == other.name


def _other_sides(block: Block, offset: int) -> Iterator[Extent]:
    for node in block:
        if isinstance(node, If) and node.body and node.start <= offset:
            body = node.body[0].start, node.body[-1].end
            # After a branch that leaves, the rest of the block is the other side.
            rest = body[1], block[-1].end if isinstance(node.body[-1], Exit) else node.end
            yield from _opposite(body, rest, offset)
        if node.start <= offset < node.end:
            for inner in (node.body,) if isinstance(node, ClassDef) else blocks_of(node):
                yield from _other_sides(inner, offset)
            for part in (part for root in expressions_of(node) for part in subexpressions(root)):
                if isinstance(part, Operation) and part.operator == "if" and len(part.operands) == 3:
                    first, _, second = ((side.start, side.end) for side in part.operands)
                    yield from _opposite(first, second, offset)


def _opposite(first: Extent, second: Extent, offset: int) -> list[Extent]:
    return [other for (start, end), other in ((first, second), (second, first)) if start <= offset < end]
