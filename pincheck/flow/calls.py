"""Calls a value. With a trace, each binding on the way is checked and recorded."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pincheck.flow import annotations as annotated
from pincheck.flow import attributes, bodies, classes, construction, containers, intrinsics, operators
from pincheck.flow import session as sessions
from pincheck.flow.objects import (
    Arguments,
    Bound,
    Decorated,
    Descriptor,
    Function,
    Instance,
    Native,
    Partial,
    Subclass,
    Type,
    core,
)
from pincheck.flow.trace import Callee, Place, Raised, Raises, Rejection, Trace
from pincheck.flow.values import (
    PARAMETER,
    UNKNOWN,
    Const,
    External,
    Items,
    Passed,
    Table,
    Union,
    Unknown,
    Value,
    force,
    inferred,
    join_all,
    peek,
    present,
)
from pincheck.model.binding import Binding, bind
from pincheck.model.signature import STARRED, Kind, Signature
from pincheck.python.nodes import Call, Evaluate

if TYPE_CHECKING:
    from pincheck.flow.session import Session

MAYBE_OTHER = "the callee may be another one"
MAYBE_MISREAD = "the call that fails is deep inside the package"
MAYBE_SUBCLASS = "a subclass may take other arguments"
_DEEPEST = 12
_WRAPPER = 400
"""Bytes of a body."""


def invoke(session: Session, callee: Value, arguments: Arguments, trace: Trace | None, skipped: int = 0) -> Value:
    """`skipped` counts the leading arguments that the written call did not pass."""
    if isinstance(callee, Function):
        return _function(callee, arguments, trace, skipped)
    if isinstance(callee, Bound):
        is_virtual = (
            trace is not None
            and trace.depth > 0
            and isinstance(callee.receiver, Instance)
            and not callee.receiver.exact
        )
        is_virtual &= getattr(core(callee), "name", "") != "__init__"
        with doubting(trace, MAYBE_SUBCLASS if is_virtual else ""):
            return invoke(session, callee.function, arguments.after(callee.receiver), trace, skipped + 1)
    if isinstance(callee, (Type, Subclass)):
        return construction.construct(session, callee, arguments, trace)
    if isinstance(callee, Native):
        return _native(callee, arguments, trace)
    if isinstance(callee, Decorated):
        return _decorated(session, callee, arguments, trace, skipped)
    if isinstance(callee, Union):
        return _union(session, callee, arguments, trace, skipped)
    if isinstance(callee, Instance):
        return invoke(session, force(attributes.special(callee, "__call__")), arguments, trace, skipped)
    if isinstance(callee, Partial):
        return invoke(
            session,
            callee.function,
            _completed(callee.arguments, arguments),
            trace,
            skipped + len(callee.arguments.positional),
        )
    if isinstance(callee, Descriptor) and callee.kind == "staticmethod":
        return invoke(session, callee.function, arguments, trace, skipped)
    if isinstance(callee, annotated.Alias) and isinstance(cls := callee.head, Type):
        return construction.construct(session, cls, arguments, trace)
    if isinstance(callee, External):
        return intrinsics.call(session, sessions.idiom(callee), arguments, trace, peek if trace else force)
    if isinstance(callee, containers.Method):
        if isinstance(callee.receiver, (Table, Items)):
            return containers.call(callee.receiver, callee.name, arguments, trace)[0]
        if isinstance(callee.receiver, Const) and not arguments.keywords:
            return operators.text_method(callee.receiver, callee.name, [peek(value) for value in arguments.positional])
    lose(trace, arguments, callee)
    if isinstance(callee, Items) and callee.kind == "callable":
        return callee.items[0]
    if isinstance(callee, Unknown) and callee.package:
        return Unknown("the type of a call's result is not known", callee.package)
    return callee if callee is PARAMETER else operators.vague(callee)


def lose(trace: Trace | None, arguments: Arguments, callee: Value = UNKNOWN) -> None:
    """The arguments go where they cannot be followed."""
    if trace:
        trace.lost += 1
        trace.hand_on(arguments)
        if not trace.depth and isinstance(callee, Unknown):
            trace.unreadable = trace.unreadable or callee.reason


class doubting:
    """While it lasts, what a call rejects is shown only with the help of history."""

    def __init__(self, trace: Trace | None, doubt: str, opaque: str = "") -> None:
        self._trace, self._doubt, self._opaque = trace, doubt, opaque

    def __enter__(self) -> None:
        if trace := self._trace:
            self._before = trace.doubt, trace.opaque
            trace.doubt = trace.doubt or self._doubt
            trace.opaque |= {self._opaque} if self._opaque else set()

    def __exit__(self, *_: object) -> None:
        if self._trace:
            self._trace.doubt, self._trace.opaque = self._before


def _completed(stored: Arguments, given: Arguments) -> Arguments:
    positional = stored.positional if stored.more_positional else [*stored.positional, *given.positional]
    more_positional, more_keywords = (
        stored.more_positional or given.more_positional,
        stored.more_keywords or given.more_keywords,
    )
    possible = stored.possible.difference(given.keywords) | given.possible
    return Arguments(
        positional, stored.keywords | given.keywords, possible, more_positional, more_keywords, given.tracked
    )


def _union(session: Session, callee: Union, arguments: Arguments, trace: Trace | None, skipped: int) -> Value:
    known = [member for member in present(callee) if not isinstance(member, (Unknown, External))]
    is_open = len(known) < len(present(callee))
    if trace is None or not known:
        return join_all([invoke(session, member, arguments, trace, skipped) for member in present(callee)])
    if is_open and trace.depth:
        trace.hand_on(arguments)
    with doubting(trace, MAYBE_OTHER if is_open else ""):
        mark, results, landings = len(trace.rejections), list[Value](), dict[int, list[Place]]()
        for member in known:
            results.append(invoke(session, member, arguments, trace, skipped))
            for index, places in trace.landings.items():  # A decorated member replaces those of the others.
                landings[index] = [*(kept := landings.get(index, [])), *(each for each in places if each not in kept)]
        trace.landings = landings
    if all(isinstance(result, Raises) for result in results):
        return results[0]
    del trace.rejections[mark:]
    return join_all(
        [*(result for result in results if not isinstance(result, Raises)), *([UNKNOWN] if is_open else [])]
    )


def _decorated(session: Session, callee: Decorated, arguments: Arguments, trace: Trace | None, skipped: int) -> Value:
    outer, function = callee.outer, core(callee)
    if trace is None:
        result = force(invoke(session, outer, arguments, None, skipped))
        is_known = not all(isinstance(member, Unknown) for member in present(result))
        return result if is_known else invoke(session, callee.inner, arguments, None, skipped)
    if trace.target is None and isinstance(function, (Function, Native)) and function.package:
        trace.target = function
    node = getattr(function, "node", function)
    trace.expected.add(node)
    entered, lost, unreadable = len(trace.entered), trace.lost, trace.unreadable
    with doubting(trace, "a decorator's object may not be bound" if isinstance(outer, Instance) and skipped else ""):
        result = invoke(session, outer, arguments, trace, skipped)
    if isinstance(result, Raises) or trace.lost == lost:
        return result
    trace.unreadable = unreadable
    if node in trace.entered[entered:]:
        _presume_positions(function, arguments, trace, skipped)
        return result
    trace.presumed.add(callee.decorator)
    for argument in arguments.values:
        if isinstance(argument, Passed):
            trace.fates.pop(argument.index, None)
    with doubting(trace, f"the decorator {callee.decorator.partition('(')[0]} is not understood", callee.decorator):
        return invoke(session, callee.inner, arguments, trace, skipped)


def _presume_positions(function: Value, arguments: Arguments, trace: Trace, skipped: int) -> None:
    """A wrapper that turns positions into keywords takes them in the order of the signature."""
    if isinstance(function, Function) and function.package:
        named = [i for i, p in enumerate(function.signature.parameters) if p.kind not in STARRED]
        is_plain = all(p.kind != Kind.VAR_POSITIONAL for p in function.signature.parameters)
        for value, index in zip(arguments.positional, named if is_plain else (), strict=False):
            if isinstance(value, Passed) and not value.landed and value.index not in trace.landings:
                trace.landings[value.index] = [Place(function, function.signature, index, skipped)]
                if (parameter := function.signature.parameters[index]).kind == Kind.KEYWORD_ONLY:
                    trace.deprecations.append(
                        f"`{parameter.name}` is keyword-only, and only a shim takes it by position"
                    )


def choose(signatures: Sequence[Signature], arguments: Arguments) -> list[tuple[int, Binding]]:
    """The overloads that take the arguments, or else the one that comes nearest."""
    shape = arguments.shape
    bindings = [(index, bind(signature, shape)) for index, signature in enumerate(signatures)]
    return [pair for pair in bindings if not pair[1].faults] or [min(bindings, key=lambda pair: len(pair[1].faults))]


def _native(callee: Native, arguments: Arguments, trace: Trace | None) -> Value:
    if not callee.signatures:
        lose(trace, arguments, Unknown(f"the signature of {callee.symbol} is not known"))
        return Unknown("the type of a call's result is not known", callee.package)
    chosen = choose(callee.signatures, arguments)
    if trace:
        with doubting(trace, callee.doubt):
            for index, binding in chosen:
                if raises := _record(callee, callee.signatures[index], binding, arguments, trace, 0):
                    return raises
        if not callee.drops_extras:
            trace.mark(
                [v for v in arguments.values if isinstance(v, Passed) and v.index not in trace.landings], "escaped"
            )
    return join_all([callee.results[index] for index, _ in chosen]) if callee.results else UNKNOWN


def _function(function: Function, arguments: Arguments, trace: Trace | None, skipped: int) -> Value:
    if trace is None:
        return bodies.result(function, arguments)
    variants = function.overloads if function.file.is_stub and function.overloads else (function,)
    is_standard = not (function.package or function.scope.module.provider.is_project)
    if is_standard:
        lose(trace, arguments)
        return UNKNOWN
    trace.entered.append(function.node)
    chosen = choose([variant.signature for variant in variants], arguments)
    for index, binding in chosen:
        if raises := _record(variants[index], variants[index].signature, binding, arguments, trace, skipped):
            return raises
    if function.deprecation and not trace.undecided:
        trace.deprecations.append(function.deprecation)
    is_first = (
        trace.thorough and bool(function.package) and (trace.target is function or function.node in trace.expected)
    )
    if not (is_first or _may_forward(function, chosen[0][1])):
        trace.mark(
            [value for value in arguments.values if not isinstance(value, Passed) or not function.package], "escaped"
        )
        return inferred(lambda: bodies.result(function, arguments))
    if _only_describes(function) or trace.budget <= 0 or trace.depth >= _DEEPEST:
        lose(
            trace, Arguments([v for v in arguments.values if not (isinstance(v, Passed) and v.index in trace.landings)])
        )
        return UNKNOWN
    trace.budget -= 1
    trace.depth += 1
    result = bodies.follow(function, arguments, chosen[0][1], trace)
    trace.depth -= 1
    return result


def _only_describes(function: Function) -> bool:
    """Whether some other body does the work."""
    if function.scope.owner and classes.is_protocol(function.scope.owner) and not function.file.is_stub:
        return all(type(each) is Evaluate and type(each.value) is not Call for each in function.body)
    return function.file.is_stub


def _may_forward(function: Function, binding: Binding) -> bool:
    """With nothing in its stars, only a short wrapper is worth entering, for what it then fails to pass on."""
    if not function.has_stars:
        return False
    formals = function.header.formals
    is_short = function.name == "__init__" or function.node.end - function.header.end < _WRAPPER
    return is_short or any(formals[index].kind in STARRED for index in binding.places.values())


def _record(
    callee: Callee, signature: Signature, binding: Binding, arguments: Arguments, trace: Trace, skipped: int
) -> Raises | None:
    given: dict[int | str, Value] = dict([*enumerate(arguments.positional), *arguments.keywords.items()])
    is_expected = getattr(callee, "node", callee) in trace.expected
    if callee.package:
        trace.thorough |= not trace.reached and callee.package in trace.compared
        trace.reached.append(Place(callee, signature, 0, skipped))
        trace.target = trace.target or callee
    for fault in binding.faults:
        suspects = (
            arguments.positional[fault.argument :]
            if isinstance(fault.argument, int)
            else [given.get(fault.argument or "")]
        )
        passed = next((value for value in suspects if isinstance(value, Passed)), None)
        is_missing = fault.kind == "missing" and (not trace.depth or arguments.tracked)
        if callee.package and (passed or is_missing or (not trace.depth and fault.kind == "duplicate")):
            # Any slip in inferring a callee deep inside a package shows as a missing argument.
            is_plain = len(trace.reached) < 2 or is_expected or passed or getattr(callee, "name", "") == "__init__"
            doubt = trace.doubt or ("" if is_plain else MAYBE_MISREAD)
            rejection = Rejection(callee, signature, fault, passed.index if passed else None, "", doubt, trace.opaque)
            raised = Raised("TypeError", rejection)
            trace.rejections.append(raised)
            return Raises([raised])
    if not callee.package:
        return None
    for key, index in binding.places.items():
        value = given[key]
        is_named = signature.parameters[index].kind not in STARRED
        if isinstance(value, Passed) and (is_expected or not value.landed):
            place = Place(callee, signature, index, skipped)
            if is_named and is_expected:
                trace.landings[value.index] = [place]
            elif is_named:
                trace.landings.setdefault(value.index, []).append(place)
    if trace.thorough and not arguments.more_keywords:
        filled = set(binding.places.values())
        for index, parameter in enumerate(signature.parameters):
            if (
                parameter.default is not None
                and index not in filled
                and not (arguments.more_positional and parameter.kind <= Kind.EITHER)
            ):
                trace.omitted.append(Place(callee, signature, index, skipped))
    return None
