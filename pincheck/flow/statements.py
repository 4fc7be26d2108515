"""Runs statements forwards, over every path that may be taken."""

from __future__ import annotations

import re
from functools import partial

from pincheck.api.sites import mutation_of
from pincheck.flow import annotations as annotated
from pincheck.flow import conditions, containers, decorators, expressions, guards, imports, loops, protocols
from pincheck.flow.frame import END, Frame
from pincheck.flow.objects import Arguments, Function, Instance, Type
from pincheck.flow.trace import Raised, Rejection, is_tracked
from pincheck.flow.values import (
    NONE,
    UNKNOWN,
    Const,
    Items,
    Lazy,
    Passed,
    Table,
    Unknown,
    Value,
    force,
    join,
    members,
    peek,
)
from pincheck.python.nodes import (
    Assign,
    Attribute,
    Block,
    Call,
    ClassDef,
    Delete,
    Evaluate,
    Exit,
    Expression,
    FunctionDef,
    If,
    Import,
    Lambda,
    Literal,
    Loop,
    Name,
    Operation,
    Share,
    Statement,
    Try,
    With,
)
from pincheck.python.walk import dotted, last_name, subexpressions

_IS_GONE = re.compile(r"(?i)removed|no longer|deprecat|not supported|renamed|replaced|instead")
"""What a function that does nothing but raise says, unless raising is its very job."""
_NEVER_RETURN = frozenset({"sys.exit", "pytest.skip", "pytest.xfail", "pytest.fail", "self.skipTest", "self.fail"})


def run(frame: Frame, block: Block) -> None:
    for statement in block:
        if not frame.alive:
            return
        if frame.function is None:
            frame.position = statement.start
        _run(frame, statement)


def _run(frame: Frame, node: Statement) -> None:
    if type(node) is Assign:
        _assignment(frame, node)
    elif type(node) is Evaluate:
        expressions.evaluate(frame, node.value)
        if frame.observer and type(node.value) is Call and dotted(node.value.function) in _NEVER_RETURN:
            _exit(frame, Exit(node.start, node.end, "raise"))
    elif type(node) is If:
        conditions.branch(
            frame,
            node.test,
            partial(run, frame, node.body),
            partial(run, frame, node.otherwise) if node.otherwise else None,
        )
    elif type(node) is Exit:
        _exit(frame, node)
    elif type(node) is Import:
        _import(frame, node)
    elif type(node) is FunctionDef or type(node) is ClassDef:
        _definition(frame, node)
    elif type(node) is Loop:
        loops.run_loop(frame, node)
    elif type(node) is Try:
        guards.run_try(frame, node)
    elif type(node) is With:
        guards.run_with(frame, node)
    elif type(node) is Delete:
        _delete(frame, node)
    elif type(node) is Share:
        for name in node.names:
            frame.env[name] = frame.module.source.find(name, END) if node.is_global and frame.module.source else UNKNOWN
            frame.globals += (name,) * node.is_global


def _import(frame: Frame, node: Import) -> None:
    if frame.observer:
        frame.observer.imported(frame, node)
    if node.name == "*":
        frame.env = {}
    else:
        _bind(frame, node.binds, imports.Imported(frame.home, node))


def _definition(frame: Frame, node: FunctionDef | ClassDef) -> None:
    note_closure(frame, node)
    if frame.function is None:
        frame.env.pop(node.name, None)
    else:
        frame.env[node.name] = decorators.define(frame, node, [])


def note_closure(frame: Frame, node: FunctionDef | ClassDef | Lambda) -> None:
    frame.has_closures = True
    if frame.observer:
        frame.observer.defined(frame, node)
    text = frame.file.data[node.start : node.end] if frame.env else b""
    for name, value in frame.env.items():
        if frame.trace and is_tracked(value) and frame.file.mentions(name, node.start, node.end):
            frame.trace.mark([value], "escaped")
            frame.env[name] = containers.blurred(value)
        elif type(value) in (Table, Items) and name.encode() in text and re.search(mutation_of(name), text):
            frame.env[name] = containers.blurred(value)
    for names in re.findall(rb"nonlocal ([\w, ]+)", text) if frame.function else ():
        for name in frame.env.keys() & names.decode().replace(",", " ").split():
            frame.env[name] = join(frame.env[name], UNKNOWN)


def _assignment(frame: Frame, node: Assign) -> None:
    value = UNKNOWN if node.value is None else expressions.evaluate(frame, node.value)
    is_alias = type(node.value) is Operation and node.value.operator == "type"
    frame.is_scope |= is_alias or node.annotation is not None
    if node.value is not None and (is_alias or (node.annotation and last_name(node.annotation) == "TypeAlias")):
        value = annotated.Alias(
            frame.home, node.value.operands[0] if is_alias and type(node.value) is Operation else node.value
        )
    elif node.annotation is not None:
        declared = annotated.declared(frame.home, node.annotation)
        is_global = frame.file.is_stub and frame.function is None and frame.home.owner is None and node.value is None
        value = Lazy(lambda _: _one_object(force(declared))) if is_global else _typed(value, declared)
        if type(node.targets[0]) is Name:
            frame.declared[node.targets[0].id] = declared
    elif frame.function is None and type(node.value) is Operation and node.value.operator in ("[]", "|"):
        value = annotated.maybe_alias(frame.home, node.value, value)
    if frame.observer and isinstance(value, Lazy) and type(node.value) in (Call, Operation):
        seen = peek(value)
        value = seen if isinstance(seen, Table) else value
    for target in node.targets:
        if frame.observer and node.value and type(target) is Operation and target.operator in ("tuple", "list"):
            frame.observer.unpacked(frame, target, node.value, value)
        elif frame.observer and type(target) is Attribute and dotted(target.value) != "self":
            frame.observer.stored(frame, node, target, value)
        assign(frame, target, value)


def _one_object(value: Value) -> Value:
    """A stub's global is a particular object, as a sentinel must be for `is` to be decided."""
    return Instance(value.cls, True, value.types, Arguments()) if isinstance(value, Instance) else value


def _typed(value: Value, declared: Value) -> Value:
    """The value where it is known, and else what its annotation says."""
    if is_tracked(value) or isinstance(value, (Passed, Table)):
        return value

    def choose(how: object) -> Value:
        if how is not force:
            return peek(value)
        found = force(value)
        is_vague = any(
            isinstance(m, Unknown) or m is NONE or (isinstance(m, Items) and not m.items) for m in members(found)
        )
        return force(declared) if is_vague and not isinstance(force(declared), Unknown) else found

    return Lazy(choose)


def names_in(target: Expression) -> list[str]:
    return [node.id for node in subexpressions(target) if isinstance(node, Name)]


def assign(frame: Frame, target: Expression, value: Value) -> None:
    if type(target) is Name:
        if frame.trace and isinstance(value, Passed) and frame.function and target.id in frame.function.parameters:
            frame.trace.renamed.setdefault(value.index, set()).add(target.id)
        _bind(frame, target.id, _typed(value, frame.declared[target.id]) if target.id in frame.declared else value)
    elif type(target) is Attribute:
        _store(frame, target, value)
    elif type(target) is Operation and target.operator == "[]":
        container, key = (expressions.evaluate(frame, operand) for operand in target.operands)
        table = (
            peek(container) if frame.function is None or not isinstance(container, Lazy) or frame.observer else UNKNOWN
        )
        if isinstance(table, Table) and dotted(target.operands[0]):
            mutate(frame, target.operands[0], container, containers.stored(table, key, value))
        else:
            mutate(frame, target.operands[0], container, changed(container))
        if not (isinstance(table, Table) and isinstance(value, Passed)):
            expressions.escape(frame, value)
    elif type(target) is Operation:
        _unpack(frame, target, value)


def changed(container: Value) -> Value:
    return (
        Lazy(lambda how: containers.blurred(how(container)))
        if isinstance(container, Lazy)
        else containers.blurred(container)
    )


def _bind(frame: Frame, name: str, value: Value) -> None:
    frame.env[name] = value
    if frame.has_paths and (prefix := f"{name}.") in " ".join(frame.env):
        frame.env = {key: known for key, known in frame.env.items() if not key.startswith(prefix)}
    if name in frame.globals:
        frame.stores.setdefault(f"global {name}", []).append(value)


def _store(frame: Frame, target: Attribute, value: Value) -> None:
    receiver = expressions.evaluate(frame, target.value)
    if frame.trace:
        frame.trace.mark([value], "stored")
    if isinstance(value, (Table, Items)):
        kept = containers.blurred(value)
        mutate(frame, target, value, kept)
        value = kept
    if type(target.value) is Name and (receiver is frame.receiver or target.value.id == "self"):
        # A function that is put on a class gets bound when it is read.
        frame.stores.setdefault(target.name, []).append(
            UNKNOWN if target.value.id == "cls" and isinstance(value, Function) else value
        )
    if path := dotted(target):
        # A call may change the attribute again, so a constant is not kept.
        _bind(frame, path, UNKNOWN if isinstance(value, Const) else value)
        frame.has_paths = True


def mutate(frame: Frame, node: Expression, before: Value, after: Value) -> None:
    """Rebind every name that held a container."""
    while type(node) is Operation and node.operator == "[]":
        node = node.operands[0]
        before = expressions.unobserved(frame, node)
        after = changed(before)
    if after is before:
        return
    for name, value in frame.env.items():
        if value is before:
            frame.env[name] = after
    if type(node) is Name and (frame.function is None or node.id in frame.env):
        frame.env[node.id] = after


def _unpack(frame: Frame, target: Operation, value: Value) -> None:
    targets = target.operands
    stars = [index for index, node in enumerate(targets) if isinstance(node, Operation) and node.operator == "*"]

    def part(whole: Value, index: int) -> Value:
        if (
            isinstance(whole, Items)
            and whole.exact
            and (len(whole.items) == len(targets) or (stars and len(whole.items) >= len(targets) - 1))
        ):
            after = len(whole.items) - len(targets) + index
            if stars and index == stars[0]:
                return Items("list", whole.items[index : after + 1], True, whole.tracked)
            return whole.items[after if stars and index > stars[0] else index]
        return UNKNOWN if index in stars else protocols.part(frame.session, whole, index)

    if not (isinstance(value, Items) and value.exact):
        expressions.escape(frame, value)
    for index, node in enumerate(targets):
        inner = node.operands[0] if index in stars and isinstance(node, Operation) else node
        if isinstance(value, Items):
            assign(frame, inner, part(value, index))
        else:
            assign(frame, inner, protocols.for_each(value, part, index))


def _delete(frame: Frame, node: Delete) -> None:
    target = node.target
    if type(target) is Operation and target.operator == "[]":
        container, key = (expressions.evaluate(frame, operand) for operand in target.operands)
        table = peek(container)
        if isinstance(table, Table):
            containers.entry(table, key, None, frame.trace)
        mutate(
            frame,
            target.operands[0],
            container,
            containers.removed(table, key) if isinstance(table, Table) else changed(container),
        )
    elif type(target) is Name:
        frame.env[target.id] = UNKNOWN
    elif type(target) is Attribute:
        expressions.evaluate(frame, target.value)


def _exit(frame: Frame, node: Exit) -> None:
    if node.keyword == "raise":
        _raise(frame, node)
    elif node.keyword == "return":
        value = NONE if node.value is None else expressions.evaluate(frame, node.value)
        if frame.alive:
            frame.returns.append(value)
    else:
        frame.jumps.append((node.keyword, frame.env))
    if node.keyword == "return" or frame.observer:
        frame.exits.append(frame.env)
    frame.alive = False


def _raise(frame: Frame, node: Exit) -> None:
    if frame.observer and node.value:
        expressions.evaluate(frame, node.value)
    exception, rejection = last_name(node.value) or "Exception", None
    trace, function = frame.trace, frame.function
    if (
        trace
        and function
        and function.package
        and (frame.driver or trace.thorough or not frame.tests)
        and not frame.undecided
    ):
        texts = (n.value for n in subexpressions(node.value) if isinstance(n, Literal)) if node.value else ()
        message = max((text for text in texts if isinstance(text, str)), key=len, default="")
        is_abstract = exception == "NotImplementedError" and not frame.driver and isinstance(function.scope.owner, Type)
        doubt = trace.doubt or ("" if frame.driver == "shape" else "its body raises")
        if not is_abstract and (frame.driver or frame.tests or _IS_GONE.search(message + exception)):
            rejection = Rejection(function, function.signature, None, None, message, doubt, trace.opaque)
    frame.raised.append(Raised(exception, rejection))
