"""Questions about lowered code that need no evaluation."""

from collections.abc import Iterator

from pincheck.python.nodes import (
    Assign,
    Attribute,
    Block,
    Call,
    ClassDef,
    Comprehension,
    Delete,
    Evaluate,
    Exit,
    Expression,
    FunctionDef,
    If,
    Import,
    Lambda,
    Loop,
    Name,
    Node,
    Operation,
    Statement,
    Try,
    With,
)

COMPOUND = frozenset({If, Loop, Try, With})


def blocks_of(statement: Statement) -> tuple[Block, ...]:
    """The blocks that run in the statement's own scope."""
    if type(statement) is If or type(statement) is Loop:
        return statement.body, statement.otherwise
    if type(statement) is Try:
        return statement.body, *(handler.body for handler in statement.handlers), statement.otherwise, statement.final
    return (statement.body,) if type(statement) is With else ()


def statements_in(block: Block) -> Iterator[Statement]:
    for statement in block:
        yield statement
        if type(statement) in COMPOUND:
            for inner in blocks_of(statement):
                yield from statements_in(inner)


def expressions_of(statement: Statement) -> tuple[Expression, ...]:
    found: tuple[Expression | None, ...] = ()
    if isinstance(statement, (Evaluate, Exit)):
        found = (statement.value,)
    elif type(statement) is Assign:
        found = (statement.value, *statement.targets)
    elif type(statement) is If:
        found = (statement.test,)
    elif type(statement) is Loop:
        found = (statement.source,)
    elif type(statement) is With:
        found = (statement.manager,)
    elif type(statement) is Delete:
        found = (statement.target,)
    return tuple(expression for expression in found if expression is not None)


def subexpressions(root: Expression) -> Iterator[Expression]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if type(node) is Attribute:
            pending.append(node.value)
        elif type(node) is Call:
            pending += [node.function, *(argument.value for argument in node.arguments)]
        elif type(node) is Operation:
            pending += node.operands
        elif type(node) is Lambda:
            pending.append(node.body)
        elif type(node) is Comprehension:
            pending += [node.element, *(e for clause in node.clauses for e in (clause.iterable, *clause.conditions))]


def calls_in(block: Block) -> Iterator[Call]:
    for statement in statements_in(block):
        for expression in expressions_of(statement):
            yield from (node for node in subexpressions(expression) if type(node) is Call)


def targets_of(statement: Statement) -> Iterator[Expression]:
    """What the statement assigns to or deletes, with tuples taken apart."""
    pending: list[Expression] = []
    if type(statement) is Assign:
        pending += statement.targets
    elif isinstance(statement, (Loop, With, Delete)) and statement.target is not None:
        pending.append(statement.target)
    while pending:
        target = pending.pop()
        if type(target) is Operation and target.operator in ("tuple", "list", "*"):
            pending += target.operands
        else:
            yield target


def names_bound(statement: Statement) -> list[str]:
    if isinstance(statement, (FunctionDef, ClassDef)):
        return [statement.name]
    if type(statement) is Import:
        return [statement.binds]
    return [target.id for target in targets_of(statement) if type(target) is Name]


def start_of(node: Node) -> int:
    """Where it starts, with any decorators."""
    marks: tuple[Expression, ...] = getattr(node, "decorators", ())
    return marks[0].start if marks else node.start


def dotted(node: Expression) -> str:
    """`a.b.c` for a chain of attributes on a name, else nothing."""
    if type(node) is Name:
        return node.id
    if type(node) is Attribute and (head := dotted(node.value)):
        return f"{head}.{node.name}"
    return ""


def last_name(node: Expression | None) -> str:
    """The name that an expression ends on, looking through a call or a subscript."""
    if type(node) is Name:
        return node.id
    if type(node) is Attribute:
        return node.name
    if type(node) is Call:
        return last_name(node.function)
    return last_name(node.operands[0]) if type(node) is Operation and node.operator == "[]" else ""
