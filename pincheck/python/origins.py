"""Where a written value comes from, by the assignments of its own scope."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from pincheck.model.memo import once
from pincheck.python.nodes import Assign, Attribute, Block, Call, Expression, Literal, Loop, Name, Operation, With
from pincheck.python.walk import dotted, statements_in

_LONGEST_CHAIN = 6
_MOST_TOKENS = 200


class Locals:
    def __init__(self, block: Block, on_read: Callable[[str], None] | None = None) -> None:
        self._block, self._on_read = block, on_read

    @once
    def _assigned(self) -> dict[str, list[tuple[int, Expression]]]:
        """By dotted name, each value with the offset from which it holds."""
        found: dict[str, list[tuple[int, Expression]]] = {}
        for statement in statements_in(self._block):
            pairs: list[tuple[Expression, Expression]] = []
            if isinstance(statement, Assign) and statement.value is not None:
                pairs = [(target, statement.value) for target in statement.targets]
            elif isinstance(statement, (Loop, With)) and statement.target is not None:
                whole = statement.source if isinstance(statement, Loop) else statement.manager
                pairs = [(statement.target, Operation(whole.start, whole.end, "each", (whole,)))]
            for target, value in pairs:
                for name, part in _parts(target, value):
                    found.setdefault(name, []).append((max(value.end, target.end), part))
        return found

    def source(self, node: Expression) -> Expression | None:
        """What was last assigned to a name before it is read."""
        name = dotted(node)
        if name and self._on_read:
            self._on_read(name)
        values = self._assigned.get(name, ())
        return next((value for offset, value in reversed(values) if offset <= node.start), None)

    def chain(self, node: Expression) -> Iterator[Expression]:
        """The expression, then what it was assigned from, and so on."""
        current: Expression | None = node
        for _ in range(_LONGEST_CHAIN):
            if current is None:
                return
            yield current
            current = self.source(current)

    def origin(self, node: Expression) -> tuple[str, ...]:
        """The expression as tokens, with each local replaced by its value. Layout and local names leave no mark."""
        tokens: list[str] = []
        pending = [(node, 0)]
        while pending and len(tokens) < _MOST_TOKENS:
            node, depth = pending.pop()
            inner: list[Expression] = []
            if depth < _LONGEST_CHAIN and (source := self.source(node)) is not None:
                pending.append((source, depth + 1))
            elif isinstance(node, (Name, Literal)):
                tokens.append(node.id if isinstance(node, Name) else repr(node.value))
            elif isinstance(node, Attribute):
                tokens.append(f".{node.name}")
                inner = [node.value]
            elif isinstance(node, Call):
                tokens.append("()")
                inner = [node.function, *(argument.value for argument in node.arguments)]
            else:
                tokens.append(f"<{node.operator if isinstance(node, Operation) else type(node).__name__}>")
                inner = list(node.operands) if isinstance(node, Operation) else []
            pending += [(operand, depth) for operand in reversed(inner)]
        return tuple(tokens)


def _parts(target: Expression, value: Expression) -> Iterator[tuple[str, Expression]]:
    if name := dotted(target):
        yield name, value
    elif isinstance(target, Operation) and target.operator in ("tuple", "list"):
        items = value.operands if isinstance(value, Operation) and value.operator in ("tuple", "list") else ()
        for index, inner in enumerate(target.operands):
            part = Operation(value.start, value.end, "[]", (value, Literal(value.end, value.end, index)))
            yield from _parts(inner, items[index] if len(items) == len(target.operands) else part)
