"""Evaluates a written call: spreads its arguments, and decides whether it runs now or only if its result is needed."""

from __future__ import annotations

import re
from functools import partial

from pincheck.api.sites import MUTATORS
from pincheck.flow import (
    bodies,
    calls,
    containers,
    expressions,
    foreign,
    intrinsics,
    operators,
    session,
    statements,
    tuples,
)
from pincheck.flow.frame import Frame
from pincheck.flow.objects import Arguments, Function, Subclass, Super, Type, core
from pincheck.flow.trace import Raises, Trace, is_tracked
from pincheck.flow.values import (
    NONE,
    PROBE,
    UNKNOWN,
    Const,
    External,
    Items,
    Lazy,
    Passed,
    Settle,
    Table,
    Value,
    force,
    peek,
)
from pincheck.model.binding import bind
from pincheck.python.nodes import Attribute, Call, Literal, Name
from pincheck.python.walk import last_name, subexpressions

_DEEPEST_VALIDATION = 2
_REFUSING = re.compile(r"(?i)deprecat|removed|unsupported")
_DEPRECATING = re.compile(r"(?i)deprecat|FutureWarning|RemovedIn")
_REQUIREMENT = re.compile(r"[\w.-]*(?:[<>]=?|[=!~]=)\d+\.[\w.*,<>=!]+")
"""A function that is asked about one, such as `lib>=1.6`, is taken to test the version."""
_KEEP_ARGUMENTS = frozenset(
    {"bool", "dict", "isinstance", "len", "list", "print", "repr", "set", "sorted", "str", "tuple"}
)


def call(frame: Frame, node: Call) -> Value:
    function = node.function
    if type(function) is Attribute:
        receiver = expressions.evaluate(frame, function.value)
        container = (
            peek(receiver) if function.name in MUTATORS and (frame.observer or frame.function is None) else receiver
        )
        if type(container) is Table or type(container) is Items:
            result, after = containers.call(container, function.name, _arguments(frame, node)[0], frame.trace)
            if after is not container:
                statements.mutate(frame, function.value, receiver, after)
            return result
        if (
            function.name in MUTATORS
            and type(function.value) is Name
            and isinstance(receiver, Lazy)
            and not isinstance(receiver, Passed)
        ):
            statements.mutate(frame, function.value, receiver, statements.changed(receiver))
        callee = expressions.attribute(frame, function, receiver)
    elif type(function) is Name and function.id in ("super", "locals", "vars") and (special := _of_frame(frame, node)):
        return special
    else:
        callee = expressions.evaluate(frame, function)
    arguments, origins = _arguments(frame, node)
    name = last_name(function)
    result = _result(frame, node, name, callee, arguments)
    if name not in _KEEP_ARGUMENTS:
        for argument in node.arguments:
            if type(argument.value) is Name and not argument.stars:
                value = frame.env.get(argument.value.id)
                if type(value) is Table or type(value) is Items:
                    statements.mutate(frame, argument.value, value, containers.blurred(value))
    if frame.made is not None:
        name = frame.symbol.split(".")[-2] if name == "cls" and isinstance(frame.receiver, Subclass) else name
        frame.made.setdefault(name, []).append((callee, arguments))
    if frame.observer:
        frame.observer.called(frame, node, callee, arguments, origins, result)
    return result


def _of_frame(frame: Frame, node: Call) -> Value | None:
    if last_name(node) != "super":
        if not node.arguments:
            expressions.escape(frame, *frame.env.values())
        return None
    given = [expressions.evaluate(frame, argument.value) for argument in node.arguments if not argument.keyword]
    scope = frame
    while scope.function and isinstance(scope.function.scope, Frame):
        scope = scope.function.scope
    owner = force(given[0]) if given else scope.function.scope.owner if scope.function else None
    return Super(owner, force(given[1] if len(given) > 1 else scope.receiver)) if isinstance(owner, Type) else UNKNOWN


def _arguments(frame: Frame, node: Call) -> tuple[Arguments, list[int]]:
    arguments = Arguments([], {})
    if not node.arguments:
        return arguments, []
    by_position: list[int] = []
    by_keyword: dict[str, int] = {}
    for index, argument in enumerate(node.arguments):
        value = expressions.evaluate(frame, argument.value)
        if frame.trace and is_tracked(value):
            arguments.tracked = True
        if argument.keyword:
            arguments.keywords[argument.keyword], by_keyword[argument.keyword] = value, index
        elif argument.stars == 2:
            by_keyword |= dict.fromkeys(_spread_keywords(arguments, peek(value)), index)
        elif not (argument.stars or arguments.more_positional):
            arguments.positional.append(value)
            by_position.append(index)
        elif not arguments.more_positional and (spread := containers.sequence(peek(value))) and spread.exact:
            arguments.positional += spread.items
            by_position += [index] * len(spread.items)
        else:
            arguments.more_positional = True
            expressions.escape(frame, value)
    return arguments, [*by_position, *map(by_keyword.__getitem__, arguments.keywords)] if by_keyword else by_position


def _spread_keywords(arguments: Arguments, table: Value) -> list[str]:
    if not isinstance(table, Table):
        arguments.more_keywords = True
        return []
    added = {
        key: value for key, value in table.entries.items() if isinstance(key, str) and key not in arguments.keywords
    }
    arguments.keywords.update(added)
    arguments.possible |= {key for key in added if key in table.possible}
    arguments.more_keywords |= table.rest is not None
    return list(added)


def _result(frame: Frame, node: Call, name: str, callee: Value, arguments: Arguments) -> Value:
    trace = frame.trace
    is_certain = trace and trace.thorough and not (frame.undecided or trace.undecided or frame.returns)
    if trace and is_certain and frame.module.package:
        _note_deprecation(frame, trace, node)
    if frame.constructing and name == "__init__":
        bodies.construct_base(frame, force(callee), arguments)
        return NONE
    if trace and arguments.tracked:
        return _follow(frame, trace, force(callee), arguments)
    if trace and is_certain and frame.module.package:
        _validate(frame, trace, name, callee, arguments)
    if (
        name in ("dict", "list", "set")
        and type(node.function) is Name
        and isinstance(builtin := peek(callee), External)
    ):
        return intrinsics.call(frame.session, builtin.symbol, arguments, None, peek)
    frame.is_scope |= name.endswith(foreign.LOADERS)
    return Lazy(partial(_invoke, frame, node, callee, arguments))


def _invoke(frame: Frame, node: Call, callee: Value, arguments: Arguments, how: Settle) -> Value:
    target = how(callee)
    name = session.idiom(target)
    if name in ("os.environ.get", "os.getenv") and frame.module.package and frame.function is None:
        return arguments.get(1, "default", NONE)  # A package is read as it loads with no switch set.
    if name.startswith("ctypes.") and how is force and foreign.KNOWN.fullmatch(name):
        return foreign.result(frame, node, name, arguments)
    if name in ("builtins.hasattr", "builtins.getattr") and (frame.observer or frame.function is None):
        how = force  # It may be a guard, which is worth inferring its subject for.
    if name in tuples.MAKERS:
        return tuples.named_tuple(frame, node, arguments)
    if name in intrinsics.KNOWN or isinstance(target, External):
        return intrinsics.call(frame.session, name, arguments, None, how)
    if how is force or isinstance(target, containers.Method):
        return calls.invoke(frame.session, target, arguments, None)
    function = core(target)
    is_own = isinstance(function, Function) and function.scope.module.provider is frame.module.provider
    if is_own and frame.trace is None and isinstance(function, Function) and function.may_probe:
        result = force(calls.invoke(frame.session, target, arguments, None))
        if result.probe:
            return result
    given = [peek(value) for value in arguments.values[:3]]
    return PROBE if target.probe or any(map(_is_requirement, given)) else operators.vague(*given)


def _is_requirement(value: Value) -> bool:
    return type(value) is Const and type(value.value) is str and _REQUIREMENT.fullmatch(value.value) is not None


def _follow(frame: Frame, trace: Trace, callee: Value, arguments: Arguments) -> Value:
    is_unsure = bool(frame.undecided or frame.returns)
    trace.undecided += is_unsure
    result = calls.invoke(frame.session, callee, arguments, trace)
    trace.undecided -= is_unsure
    if isinstance(result, Raises):
        frame.raised += result.raised
        frame.alive = False
    return result


def _validate(frame: Frame, trace: Trace, name: str, callee: Value, arguments: Arguments) -> None:
    """Run a helper that is certain to be called, in case it refuses the call's values, or the call itself."""
    is_refusal = _REFUSING.search(name) is not None
    if trace.depth > _DEEPEST_VALIDATION or not (is_refusal or any(isinstance(v, Passed) for v in arguments.values)):
        return
    helper = peek(callee)
    if not isinstance(helper, Function) or helper.package != frame.module.package or helper.file.is_stub:
        return
    if is_refusal or helper.file.mentions("raise", helper.header.end, helper.node.end):
        binding = bind(helper.signature, arguments.shape)
        inner = Trace(True)
        inner.depth, inner.budget, inner.opaque = trace.depth + 1, 0, trace.opaque
        inner.doubt = trace.doubt or "its body raises"
        result = UNKNOWN if binding.faults else bodies.follow(helper, arguments, binding, inner)
        if isinstance(result, Raises) and any(raised.rejection for raised in result.raised):
            frame.raised += result.raised
            frame.alive = False


def _note_deprecation(frame: Frame, trace: Trace, node: Call) -> None:
    name = last_name(node)
    is_warning = name in ("warn", "_warn", "warn_external") and _DEPRECATING.search(frame.file.text(node))
    if is_warning or re.fullmatch(r"(?i)_*(warn_?|issue_?|emit_?)?deprecat(e|ed|ion)(_?warn(ing)?)?(_\d+)?", name):
        texts = [n.value for n in subexpressions(node) if isinstance(n, Literal) and isinstance(n.value, str)]
        first = (
            containers.constant(peek(expressions.evaluate(frame, node.arguments[0].value))) if node.arguments else None
        )
        trace.deprecations.append(
            first if isinstance(first, str) and " " in first else max(texts, key=len, default="") or "deprecated"
        )
