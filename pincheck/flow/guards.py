"""`try` and `with`: which exceptions a block is allowed, and whether a fallback is needed at this revision."""

from __future__ import annotations

import builtins

from msgspec.structs import replace

from pincheck.flow import expressions, imports, protocols, session, statements
from pincheck.flow.frame import Environment, Frame, merged
from pincheck.flow.objects import Missing
from pincheck.flow.values import UNKNOWN, External, Lazy, Unknown, Value, force, members, peek
from pincheck.python.nodes import (
    Assign,
    Attribute,
    Call,
    Evaluate,
    Exit,
    Expression,
    Handler,
    Import,
    Literal,
    Name,
    Operation,
    Try,
    With,
)
from pincheck.python.walk import dotted, last_name, statements_in

FALLBACK = "it is the fallback of a `try`"
_ABSENCE = frozenset({"ImportError", "ModuleNotFoundError", "AttributeError", "NameError"})
_MISMATCH = _ABSENCE | {"TypeError"}
_ANY = frozenset({"BaseException", "Exception"})
_EXPECTS = ("raises", "suppress", "assertRaises", "assertRaisesRegex", "assertRaisesMessage", "assert_raises")


def catches(caught: frozenset[str], exception: str) -> bool:
    known = getattr(builtins, exception, None)
    family = {cls.__name__ for cls in known.__mro__} if isinstance(known, type) else {exception, *_ANY}
    return not caught.isdisjoint(family)


def _names(frame: Frame, node: Expression | None) -> frozenset[str]:
    if node is None:
        return _ANY
    if isinstance(node, Operation):
        return frozenset(name for operand in node.operands for name in _names(frame, operand))
    name = last_name(node)
    # A name in capitals holds a tuple of exceptions.
    return _ANY if name.isupper() or name.islower() or not name else frozenset({name})


def _raises_again(handler: Handler) -> bool:
    """Whether every way through it raises, and none skips a test."""
    inside = list(statements_in(handler.body))
    ends = [each for each in inside if isinstance(each, Exit)]
    skips = any("skip" in last_name(each.value).lower() for each in inside if isinstance(each, Exit | Evaluate))
    return bool(ends) and ends[-1] is handler.body[-1] and all(each.keyword == "raise" for each in ends) and not skips


def succeeds(frame: Frame, node: Try) -> tuple[bool | None, bool]:
    """Whether a body that imports or reads names runs to its end, and whether a revision decides that."""
    if not any(_names(frame, handler.exceptions) & (_ABSENCE | _ANY) for handler in node.handlers):
        return (None if node.handlers else True), False
    trial = Frame(frame.home, node.start)
    trial.env = dict(frame.env)
    answer: bool | None = True
    probe = False
    for statement in node.body:
        value: Value = UNKNOWN
        if isinstance(statement, Import):
            value = imports.bound(frame.home, statement).value
            module = imports.module_of(frame.home, statement)
            value = value if isinstance(value, Missing) or isinstance(module, (Unknown, External)) else module
        elif isinstance(statement, (Assign, Evaluate)) and isinstance(statement.value, (Literal, Name)):
            value = frame.module
        elif (
            isinstance(statement, (Assign, Evaluate))
            and isinstance(statement.value, Attribute)
            and dotted(statement.value)
        ):
            value = peek(expressions.evaluate(trial, statement.value))
        else:
            answer = None
            continue
        probe |= bool(value.package)
        if isinstance(value, Missing) and not value.doubt:
            return False, True
        if isinstance(value, (Unknown, External)):
            answer = None
        statements.run(trial, (statement,))
    return answer, probe


def run_try(frame: Frame, node: Try) -> None:
    is_plain = all(isinstance(statement, (Import, Assign, Evaluate)) for statement in node.body)
    has_import = any(isinstance(statement, Import) for statement in statements_in(node.body))
    holds, _ = succeeds(frame, node) if is_plain and (has_import or frame.observer) else (None, False)
    before, guards, mark = dict(frame.env), frame.guards, len(frame.raised)
    uses = frame.observer.count() if frame.observer else 0
    caught = [_names(frame, handler.exceptions) for handler in node.handlers]
    excusing = [names for names, handler in zip(caught, node.handlers, strict=True) if not _raises_again(handler)]
    frame.guards = replace(guards, caught=guards.caught.union(*excusing)) if excusing else guards
    rejections = len(frame.trace.rejections) if frame.trace else 0
    statements.run(frame, node.body)
    handled = frozenset[str]().union(*excusing)
    frame.raised[mark:] = [raised for raised in frame.raised[mark:] if not catches(handled, raised.exception)]
    if frame.trace:
        refused = (r.rejection for r in frame.trace.rejections[rejections:] if catches(handled, r.exception))
        frame.trace.swallowed.update(rejection.argument for rejection in refused if rejection)
        frame.trace.rejections[rejections:] = [
            r for r in frame.trace.rejections[rejections:] if not catches(handled, r.exception)
        ]
    tried = bool(frame.observer and frame.observer.count() > uses) or has_import
    interrupted = before if holds is False else merged([before, frame.env])
    ends: list[Environment] = []
    if frame.alive and holds is not False:
        frame.guards = guards
        statements.run(frame, node.otherwise)
        ends += [frame.env] if frame.alive else []
    frame.undecided += holds is None
    for handler, names in zip(node.handlers, caught, strict=True) if holds is not True else ():
        is_fallback = (
            holds is None and tried and (names & _MISMATCH or (names & _ANY and (has_import or len(node.body) == 1)))
        )
        frame.env, frame.alive = dict(interrupted), True
        frame.guards = replace(guards, reason=FALLBACK) if is_fallback else guards
        _handle(frame, handler)
        ends += [frame.env] if frame.alive else []
    frame.undecided -= holds is None
    frame.guards = guards
    frame.merge(ends or [interrupted])
    statements.run(frame, node.final)
    frame.alive &= bool(ends)


def _handle(frame: Frame, handler: Handler) -> None:
    if handler.exceptions is not None:
        kinds = expressions.evaluate(frame, handler.exceptions)
        if handler.name:
            frame.env[handler.name] = Lazy(lambda how: protocols.instance_of(how(kinds)))
    tests, frame.tests, driver, frame.driver = frame.tests, frame.tests + 1, frame.driver, ""
    statements.run(frame, handler.body)
    frame.tests, frame.driver = tests, driver


def run_with(frame: Frame, node: With) -> None:
    manager = expressions.evaluate(frame, node.manager)
    if node.target is not None:
        entered = Lazy(
            lambda how: protocols.entered(frame.session, force(manager), node.is_async) if how is force else UNKNOWN
        )
        statements.assign(frame, node.target, entered)
    guards, mark = frame.guards, len(frame.raised)
    call = node.manager
    expected = frozenset[str]()
    if isinstance(call, Call) and call.arguments and _expects(frame, call):
        expected = expected.union(
            *(_names(frame, argument.value) for argument in call.arguments if not argument.keyword)
        )
        frame.guards = replace(guards, caught=guards.caught | (expected or _ANY))
    before = dict(frame.env) if expected else None
    statements.run(frame, node.body)
    if before is not None:
        frame.guards = guards
        del frame.raised[mark:]
        frame.merge([before, frame.env])


def _expects(frame: Frame, call: Call) -> bool:
    if last_name(call).startswith(_EXPECTS):
        return True
    return (
        isinstance(call.function, Name)
        and frame.observer is not None
        and any(session.idiom(member) == "raises" for member in members(peek(frame.find(call.function.id))))
    )
