"""Tests and the branches that they choose."""

from __future__ import annotations

import re
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from pincheck.flow import classes, expressions, operators
from pincheck.flow.frame import Environment, Frame
from pincheck.flow.objects import Instance, Subclass, Type
from pincheck.flow.values import UNKNOWN, Items, Narrowed, Passed, Settle, Value, force, join_all, members, peek
from pincheck.python.nodes import Attribute, Call, Expression, Name, Operation
from pincheck.python.walk import dotted, last_name

UNDECIDED = "it is under a test of the version or of a feature that cannot be decided"
DEAD = "it is in a branch that does not run"
_VERSION = re.compile(rb"__version__|VERSION\b|_version\(")
_RELEASE_FLAG = re.compile(r"(?:LTE?|GTE?|LE|GE|EQ|EQUAL|THAN|ABOVE|BELOW|LEAST)_?\d|\d_\d|_(?:NEW|OLD)_API$")
_MAJOR_FLAG = re.compile(r"([A-Z]+?)_?V?\d+(?:_PLUS)?$")
_CLASS_TESTS = ("isinstance", "issubclass")
_NARROWERS = (*_CLASS_TESTS, "type")
_NARROWING = re.compile("|".join(_NARROWERS).encode())

Side = Callable[[], object] | None


class Verdict(Struct):
    value: Value
    truth: bool | None
    probe: bool
    driver: str = ""


def type_checking(test: Expression) -> bool | None:
    """True for a test that holds for type checkers only, and False for its opposite."""
    if type(test) is Name or type(test) is Attribute:
        return True if last_name(test) in ("TYPE_CHECKING", "MYPY") else None
    if type(test) is Operation and test.operator == "not":
        inner = type_checking(test.operands[0])
        return None if inner is None else not inner
    return None


def decide(frame: Frame, test: Expression) -> Verdict:
    inspections, shapes = Passed.inspections, Passed.shapes
    value = expressions.evaluate(frame, test)
    seen = peek(value)
    truth = operators.truth(seen)
    driver = "shape" if Passed.shapes != shapes else "value" if Passed.inspections != inspections else ""
    is_probe = seen.probe or bool(
        truth is None
        and (frame.observer or (frame.function is None and frame.module.provider.is_project))
        and (_is_flag(frame, test) or _VERSION.search(frame.file.data, test.start, test.end))
    )
    return Verdict(value, truth, is_probe, driver)


def _is_flag(frame: Frame, test: Expression) -> bool:
    """Whether it is a constant that is named after a release: `LIB_GE_2_1`, or `LIB2` where `lib` is imported."""
    if type(test) is Operation and test.operator == "not":
        return _is_flag(frame, test.operands[0])
    if type(test) not in (Name, Attribute) or not (name := last_name(test)).isupper():
        return False
    major, scope = _MAJOR_FLAG.search(name), frame.module.source
    is_major = major and scope and scope.count(rf"(?:import|from) +{major[1].lower()}\b".encode())
    return bool(is_major or _RELEASE_FLAG.search(name))


def branch(frame: Frame, test: Expression, on_true: Side, on_false: Side) -> Verdict:
    """Run the sides that the test allows, and merge what they leave."""
    verdict = decide(frame, test)
    checking = type_checking(test)
    if checking is not None:
        verdict.truth = not checking
    start, guards, driver, truth = frame.env, frame.guards, frame.driver, verdict.truth
    is_open = truth is None
    frame.tests += 1
    frame.undecided += is_open
    frame.probed |= verdict.probe and is_open
    frame.driver = driver if is_open or driver == "shape" else verdict.driver or driver
    data = frame.file.data
    if frame.observer and data.find(b"len(", test.start, test.end) >= 0:
        guards = replace(guards, counted=True)
    inside = replace(guards, reason=UNDECIDED) if verdict.probe and is_open else guards
    narrows = _NARROWING.search(data, test.start, test.end) or test.start == test.end
    ends: list[Environment] = []
    for outcome, action in ((True, on_true), (False, on_false)):
        is_dead = truth is (not outcome)
        # A branch that no probe rules out is still looked at, in case the evaluator is wrong about it.
        if is_dead and not (checking is not None or (frame.observer and not verdict.probe)):
            continue
        frame.env, frame.alive = start.copy() if is_open or is_dead else start, True
        frame.guards = replace(inside, reason=DEAD) if is_dead else inside
        if is_dead and checking is not None:
            _run_for_types(frame, action, start)
        else:
            if narrows:
                narrow(frame, test, outcome)
            if action:
                action()
        if frame.alive and not is_dead:
            ends.append(frame.env)
    frame.merge(ends)
    frame.tests -= 1
    frame.undecided -= is_open
    frame.guards = inside if len(ends) < 2 else guards
    frame.driver = driver
    return verdict


def _run_for_types(frame: Frame, action: Side, start: Environment) -> None:
    observer, frame.observer = frame.observer, None
    trace, frame.trace = frame.trace, None
    if action:
        action()
    frame.observer, frame.trace = observer, trace
    start.update({name: value for name, value in frame.env.items() if name not in start})


def narrow(frame: Frame, test: Expression, outcome: bool) -> None:
    if type(test) is Operation:
        if test.operator == "not":
            narrow(frame, test.operands[0], not outcome)
        elif test.operator == ("and" if outcome else "or"):
            for operand in test.operands:
                narrow(frame, operand, outcome)
        elif test.operator in ("and", "or", "is", "==", "in"):
            for operand in test.operands:
                if type(operand) is Call and operand.arguments and last_name(operand) in _NARROWERS:
                    _narrow_to(frame, operand.arguments[0].value, None, True)
    elif type(test) is Call and len(test.arguments) > 1 and last_name(test) in _CLASS_TESTS:
        wanted = test.arguments[1].value if last_name(test) == "isinstance" else None
        _narrow_to(frame, test.arguments[0].value, wanted, outcome)


def _narrow_to(frame: Frame, subject: Expression, classes_node: Expression | None, outcome: bool) -> None:
    path = dotted(subject)
    if not path or isinstance(frame.env.get(path), (Passed, Items)) or getattr(frame.env.get(path), "tracked", False):
        return
    current = expressions.unobserved(frame, subject)
    wanted = expressions.unobserved(frame, classes_node) if classes_node else UNKNOWN
    frame.has_paths |= "." in path
    frame.env[path] = Narrowed(current, lambda how: _narrowed(how(current), wanted, outcome, how))


def class_list(value: Value) -> list[Value]:
    value = force(value)
    return [force(item) for item in value.items] if isinstance(value, Items) else [value]


def _narrowed(value: Value, wanted: Value, outcome: bool, how: Settle) -> Value:
    if how is not force:
        return value if not outcome else UNKNOWN
    candidates = class_list(wanted)

    def fits(member: Value) -> bool:
        return isinstance(member, Instance) and any(classes.inherits(member.cls, cls) for cls in candidates)

    if not outcome:
        return join_all([member for member in members(value) if not fits(member)])
    if all(fits(member) for member in members(value)):
        return value
    return join_all(
        [
            Instance(c.cls if isinstance(c, Subclass) else c) if isinstance(c, (Type, Subclass)) else UNKNOWN
            for c in candidates
        ]
    )
