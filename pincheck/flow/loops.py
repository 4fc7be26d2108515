"""`for` and `while`: once for each item where those are known, and else once for any number of turns."""

from __future__ import annotations

from msgspec.structs import replace

from pincheck.api.sites import changes
from pincheck.flow import conditions, expressions, protocols, statements
from pincheck.flow.frame import Environment, Frame, merged
from pincheck.flow.trace import is_tracked
from pincheck.flow.values import UNKNOWN, Value, join
from pincheck.python.nodes import Assign, Attribute, Call, Loop, Name, Statement
from pincheck.python.walk import statements_in

_LONGEST_UNROLLED_LOOP = 64


def run_loop(frame: Frame, node: Loop) -> None:
    outer, frame.jumps = frame.jumps, []
    source = expressions.evaluate(frame, node.source) if node.target else UNKNOWN
    items = expressions.unrolled(frame, source) if node.target else None
    guarded = frame.guards
    if node.target and items is not None and len(items) <= _LONGEST_UNROLLED_LOOP:
        driver, frame.driver = frame.driver, "shape" if is_tracked(source) else frame.driver
        for item in items:
            statements.assign(frame, node.target, item)
            _iterate(frame, node)
        frame.driver = driver
    else:
        _any_number_of_times(frame, node, source)
    breaks, frame.jumps = [env for _, env in frame.jumps], outer
    frame.guards = guarded if frame.guards is guarded else replace(guarded, counted=frame.guards.counted)
    frame.undecided += bool(breaks)
    statements.run(frame, node.otherwise)
    frame.undecided -= bool(breaks)
    frame.merge([*([frame.env] if frame.alive else []), *breaks])


def _iterate(frame: Frame, node: Loop) -> None:
    statements.run(frame, node.body)
    continued = [env for keyword, env in frame.jumps if keyword == "continue"]
    frame.jumps = [jump for jump in frame.jumps if jump[0] == "break"]
    frame.merge([*([frame.env] if frame.alive else []), *continued])


def _any_number_of_times(frame: Frame, node: Loop, source: Value) -> None:
    for statement in statements_in(node.body):
        for name, mutates in _changes(statement):
            if (value := frame.env.get(name)) is not None:
                expressions.escape(frame, value)
                frame.env[name] = statements.changed(value) if mutates else join(statements.changed(value), UNKNOWN)
    skipped: Environment = dict(frame.env)
    frame.undecided += 1
    frame.tests += 1
    if node.target:
        statements.assign(frame, node.target, protocols.element(frame.session, source))
        _iterate(frame, node)
    else:
        conditions.branch(frame, node.source, lambda: _iterate(frame, node), None)
    frame.undecided -= 1
    frame.tests -= 1
    frame.env, frame.alive = merged([skipped, frame.env]), True


def _changes(statement: Statement) -> list[tuple[str, bool]]:
    found = changes(statement)
    method = statement.value.function if type(statement) is Assign and type(statement.value) is Call else None
    if type(method) is Attribute and method.name in ("pop", "popitem", "setdefault") and type(method.value) is Name:
        found.append((method.value.id, True))
    return found
