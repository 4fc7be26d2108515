"""Follows the arguments of a written call to wherever they end."""

from pincheck.flow import calls
from pincheck.flow.objects import Arguments
from pincheck.flow.session import Session
from pincheck.flow.trace import Trace
from pincheck.flow.values import Passed, Value, identity, members
from pincheck.flow.watching import shared


def follow(session: Session, callee: Value, arguments: Arguments) -> Trace:
    def compute(values: list[Value]) -> Trace:
        trace = _trace(session, callee, arguments, values, callee.package in session.compared)
        if not trace.thorough and any(place.callee.package in session.compared for place in trace.reached):
            return _trace(session, callee, arguments, values, True)
        return trace

    return shared(
        session.memo,
        (arguments.shape, *[(identity(each), each.package, getattr(each, "reason", "")) for each in members(callee)]),
        arguments.values,
        compute,
        lambda _: True,
    )


def _trace(session: Session, callee: Value, arguments: Arguments, values: list[Value], thorough: bool) -> Trace:
    passed: list[Value] = [Passed(index, value) for index, value in enumerate(values)]
    trace = Trace(thorough, session.compared)
    trace.result = calls.invoke(session, callee, arguments.holding(passed, tracked=True), trace)
    return trace
