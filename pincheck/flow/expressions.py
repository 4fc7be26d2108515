"""Evaluates expressions. Names and mutations take effect at once; the rest waits until it is needed."""

from __future__ import annotations

from collections.abc import Callable

from pincheck.flow import attributes, callsites, conditions, containers, operators, protocols, statements
from pincheck.flow.containers import OPAQUE, constant
from pincheck.flow.frame import Frame
from pincheck.flow.objects import Function, Instance, Missing
from pincheck.flow.trace import is_tracked
from pincheck.flow.values import (
    NONE,
    SOMETHING,
    UNKNOWN,
    Const,
    Items,
    Lazy,
    Passed,
    Settle,
    Table,
    Value,
    force,
    inferred,
    join,
    join_all,
    peek,
    present,
)
from pincheck.python.nodes import Attribute, Call, Clause, Comprehension, Expression, Lambda, Literal, Name, Operation
from pincheck.python.walk import dotted, last_name

_MOST_STEPS = 20_000


def evaluate(frame: Frame, node: Expression) -> Value:
    if type(node) is Name:
        value = frame.env.get(node.id)
        return frame.parent.find(node.id, frame.position) if value is None else value
    if type(node) is Attribute:
        return attribute(frame, node, evaluate(frame, node.value))
    if type(node) is Call:
        return callsites.call(frame, node)
    if type(node) is Literal:
        return NONE if node.value is None else Const(node.value)
    if type(node) is Operation:
        return _OPERATIONS.get(node.operator, _operator)(frame, node)
    if type(node) is Lambda:
        statements.note_closure(frame, node)
        return Function(frame.home.enclosing(), node)
    return _comprehension(frame, node)


def unobserved(frame: Frame, node: Expression) -> Value:
    observer, frame.observer = frame.observer, None
    value = evaluate(frame, node)
    frame.observer = observer
    return value


def escape(frame: Frame, *values: Value) -> None:
    if frame.trace:
        frame.trace.mark(values, "escaped")


def attribute(frame: Frame, node: Attribute, receiver: Value) -> Value:
    if frame.has_paths and (known := frame.env.get(dotted(node))) is not None:
        return known
    name = node.name
    if frame.observer is None:
        if frame.trace:
            escape(frame, receiver)
        return Lazy(lambda how: attributes.value(how(receiver), name, how))
    settled = force(receiver)
    member = attributes.find(settled, name)
    frame.observer.read(frame, node, settled, member)
    if isinstance(found := member.value, Missing):
        return Missing(found.owner, name, "", found.doubt)
    return Lazy(
        lambda how: found if how is force else attributes.value(peek(receiver), name, how),
        None if isinstance(found, Lazy) else found,
    )


def _eager(frame: Frame, operands: list[Value], compute: Callable[[Settle], Value]) -> Value:
    """What a followed call passed must be seen to move, so operations on it cannot wait."""
    if not (frame.trace and any(is_tracked(v) or type(v) is Passed for v in operands)):
        for value in operands:
            if isinstance(value, Lazy):
                return Lazy(compute)
    return compute(peek)


def _operator(frame: Frame, node: Operation) -> Value:
    symbol, operands = node.operator, [evaluate(frame, operand) for operand in node.operands]

    def compute(how: Settle) -> Value:
        if symbol in operators.COMPARISONS:
            left, right = peek(operands[0]), peek(operands[1])
            if frame.trace and isinstance(right, Table) and right.tracked and symbol.endswith("in"):
                containers.entry(right, left, None, frame.trace)
            return operators.compare(symbol, left, right)
        if symbol == "not":
            seen = peek(operands[0])
            truth = operators.truth(seen)
            return operators.vague(seen) if truth is None else Const(not truth, seen.probe)
        if symbol == "text":
            return operators.fold(lambda *pieces: "".join(map(str, pieces)), *map(peek, operands))
        if symbol == "unary-":
            return operators.fold(lambda number: -number, peek(operands[0]))
        if symbol not in operators.BINARY or len(operands) < 2:
            escape(frame, *operands)
            return SOMETHING if symbol in ("bytes", "...") else operators.vague(*map(peek, operands))
        value = how(operands[0])
        for operand in operands[1:]:
            if isinstance(value, Instance):
                value = protocols.binary(frame.session, value, symbol, operand) if how is force else UNKNOWN
            else:
                value = operators.binary(
                    symbol, value, how(operand) if isinstance(value, (Items, Table)) else peek(operand)
                )
        if not isinstance(value, (Items, Table)):
            escape(frame, *operands)
        return value

    return _eager(frame, operands, compute)


def _boolean(frame: Frame, node: Operation) -> Value:
    """Each operand runs only if those before it allow, so they guard it."""
    results: list[Value] = []
    guards = frame.guards
    has_probe = _operands(frame, node.operands, node.operator == "and", results)
    frame.guards = guards
    joined = join_all(results)
    return Lazy(lambda how: operators.as_probe(how(joined))) if has_probe else joined


def _operands(frame: Frame, operands: tuple[Expression, ...], goes_on: bool, results: list[Value]) -> bool:
    """Adds the values that the chain may end on, and says whether a probe decides among them."""
    if len(operands) == 1:
        results.append(evaluate(frame, operands[0]))
        return False
    first, later = len(results), list[bool]()

    def rest() -> None:
        later.append(_operands(frame, operands[1:], goes_on, results))

    verdict = conditions.branch(frame, operands[0], rest if goes_on else None, None if goes_on else rest)
    stopped = verdict.value
    if verdict.truth is (not goes_on):
        results[first:] = [stopped]
    elif verdict.truth is None:
        results.append(Lazy(lambda how: _stopping(how(stopped), goes_on)))
    return verdict.probe or True in later


def _stopping(value: Value, is_false: bool) -> Value:
    if is_false:
        return Const(False, value.probe)
    return join_all(present(value))


def _conditional(frame: Frame, node: Operation) -> Value:
    if len(node.operands) != 3:
        return UNKNOWN
    body, test, otherwise = node.operands
    sides: dict[bool, Value] = {}
    guards = frame.guards
    verdict = conditions.branch(
        frame,
        test,
        lambda: sides.setdefault(True, evaluate(frame, body)),
        lambda: sides.setdefault(False, evaluate(frame, otherwise)),
    )
    frame.guards = guards
    value = join(sides[True], sides[False]) if verdict.truth is None else sides[verdict.truth]
    return Lazy(lambda how: operators.as_probe(how(value))) if verdict.probe and not is_tracked(value) else value


def _display(frame: Frame, node: Operation) -> Value:
    values, has_splat = [], False
    for operand in node.operands:
        is_splat = _is_splat(operand)
        values.append(evaluate(frame, operand.operands[0] if is_splat and type(operand) is Operation else operand))
        has_splat |= is_splat
    if not has_splat:
        if frame.trace:
            escape(frame, *(value for value in values if type(value) is not Passed))
        for operand, value in zip(node.operands, values, strict=True):
            if type(value) is Table:
                _share(frame, operand, value)
        items = Items(node.operator, tuple(values), True, frame.trace is not None and any(map(is_tracked, values)))
        if node.operator == "tuple":
            items.names = tuple([last_name(o) if type(o) in (Name, Attribute) else "" for o in node.operands])
        return items

    def compute(how: Settle) -> Value:
        result = Items(node.operator, ())
        for operand, value in zip(node.operands, values, strict=True):
            result = containers.extended(result, how(value) if _is_splat(operand) else Items("list", (value,)))
        return result

    return _eager(frame, values, compute)


def _is_splat(node: Expression) -> bool:
    return type(node) is Operation and node.operator == "*" and len(node.operands) == 1


def _dictionary(frame: Frame, node: Operation) -> Value:
    table = Table({})
    for key, operand in zip(node.operands[::2], node.operands[1::2], strict=True):
        if type(key) is Literal:
            value = table.entries[key.value] = evaluate(frame, operand)
            if table.possible:
                table.possible -= {key.value}
            table.tracked |= isinstance(value, Passed) and not value.landed
        elif type(key) is Operation and key.operator == "**" and not key.operands:
            table = containers.updated(table, peek(value := evaluate(frame, operand)))
            continue
        else:
            name = evaluate(frame, key)
            value = evaluate(frame, operand)
            table = containers.stored(table, name if len(node.operands) < 40 else UNKNOWN, value)
        if not isinstance(value, Passed):
            escape(frame, value)
        _share(frame, operand, value)
    return table


def _share(frame: Frame, node: Expression, value: Value) -> None:
    """A dict that is put inside something else may be changed through that."""
    if type(node) is Name and isinstance(value, Table) and frame.function:
        statements.mutate(frame, node, value, containers.blurred(value))


def _subscript(frame: Frame, node: Operation) -> Value:
    target, index_node = node.operands
    receiver = evaluate(frame, target)
    is_slice = type(index_node) is Operation and index_node.operator == "slice"
    indices = [
        evaluate(frame, o)
        for o in (index_node.operands if is_slice and type(index_node) is Operation else [index_node])
    ]

    def one(value: Value, how: Settle) -> Value:
        if isinstance(value, Table):
            return containers.entry(value, indices[0], None, frame.trace)
        if not isinstance(value, (Items, Const)):
            return (
                protocols.item(frame.session, value, indices[0], is_slice) if how is force else operators.vague(value)
            )
        limits = [constant(peek(index)) for index in indices]
        if is_slice and (any(not isinstance(limit, int | None) for limit in limits) or limits[2] == 0):
            escape(frame, value)
            return Items(value.kind, value.items, False) if isinstance(value, Items) else operators.vague(value)
        if isinstance(value, Const):
            return operators.fold(lambda text: text[slice(*limits) if is_slice else limits[0]], value)
        if limits[0] is OPAQUE:
            escape(frame, value)
        return containers.item(value, peek(indices[0]), slice(*limits) if is_slice else None)

    return _eager(frame, [receiver], lambda how: join_all([one(value, how) for value in present(how(receiver))]))


def _walrus(frame: Frame, node: Operation) -> Value:
    value = evaluate(frame, node.operands[-1])
    statements.assign(frame, node.operands[0], value)
    return value


def _await(frame: Frame, node: Operation) -> Value:
    value = evaluate(frame, node.operands[0]) if node.operands else UNKNOWN
    return value if is_tracked(value) else inferred(lambda: protocols.awaited(force(value)))


def _yield(frame: Frame, node: Operation) -> Value:
    value = evaluate(frame, node.operands[0]) if node.operands else NONE
    escape(frame, value)
    frame.yields.append(value if node.operator == "yield" else protocols.element(frame.session, value))
    return UNKNOWN


def _comprehension(frame: Frame, node: Comprehension) -> Value:
    outer, guards = frame.env, frame.guards
    frame.env = dict(outer)
    made: list[Value] = []
    exact = _clauses(frame, node.element, node.clauses, (), made)
    frame.env, frame.guards, frame.alive = (
        {**{k: v for k, v in frame.env.items() if k not in outer}, **outer},
        guards,
        True,
    )
    for clause in node.clauses:
        for name in statements.names_in(clause.target):
            if name not in outer:
                frame.env.pop(name, None)
    if node.kind != "dict":
        return Items(node.kind, tuple(made), exact)
    pairs = [
        (containers.key_of(pair.items[0]), pair.items[1])
        for pair in made
        if isinstance(pair, Items) and len(pair.items) == 2
    ]
    entries = {key: value for key, value in pairs if key is not OPAQUE}
    rest = [value for key, value in pairs if key is OPAQUE]
    tracked = any(is_tracked(value) for _, value in pairs)
    return Table(
        entries, frozenset() if exact else frozenset(entries), join_all(rest) if rest or not exact else None, tracked
    )


def _clauses(
    frame: Frame, element: Expression, clauses: tuple[Clause, ...], tests: tuple[Expression, ...], made: list[Value]
) -> bool:
    """Adds the elements that a comprehension makes, and says whether they are exactly these."""
    if tests:
        inner: list[bool] = []
        verdict = conditions.branch(
            frame, tests[0], lambda: inner.append(_clauses(frame, element, clauses, tests[1:], made)), None
        )
        return verdict.truth is not None and all(inner)
    if not clauses:
        made.append(evaluate(frame, element))
        return True
    source = evaluate(frame, clauses[0].iterable)
    known = _versions(peek(source)) or unrolled(frame, source)
    exact = known is not None
    for value in [protocols.element(frame.session, source)] if known is None else known:
        statements.assign(frame, clauses[0].target, value)
        exact &= _clauses(frame, element, clauses[1:], clauses[0].conditions, made)
    return exact


def _versions(source: Value) -> tuple[Value, ...]:
    """The parts of a version number, which are always worth a turn each."""
    return source.items if isinstance(source, Items) and source.exact and containers.is_probe(source) else ()


def unrolled(frame: Frame, source: Value) -> tuple[Value, ...] | None:
    """The items of a known container, where running a body once for each is worth it."""
    items = containers.sequence(peek(source)) if frame.observer is None and frame.unrolls else None
    if items is None or not items.exact or frame.steps + len(items.items) > _MOST_STEPS:
        escape(frame, source)
        return None
    frame.steps += len(items.items)
    Passed.shapes += is_tracked(source)
    if is_tracked(source):
        escape(frame, source)
    return items.items


_OPERATIONS: dict[str, Callable[[Frame, Operation], Value]] = {
    "and": _boolean,
    "or": _boolean,
    "if": _conditional,
    "tuple": _display,
    "list": _display,
    "set": _display,
    "dict": _dictionary,
    "[]": _subscript,
    ":=": _walrus,
    "await": _await,
    "yield": _yield,
    "yield from": _yield,
}
