"""Follows the arguments of a written call to wherever they end."""

from msgspec.structs import replace

from pincheck.flow import calls
from pincheck.flow.memo import LEDGER
from pincheck.flow.objects import Arguments
from pincheck.flow.session import Session
from pincheck.flow.trace import Trace
from pincheck.flow.values import Passed, Value, identity


def follow(session: Session, callee: Value, arguments: Arguments) -> Trace:
    """Calls of one shape share a trace, unless it had to look at their values."""
    key = "trace", identity(callee), arguments.shape
    known: tuple[Trace, int] | None = session.memo.get(key)
    if known is not None:
        LEDGER.mask |= known[1]
        return known[0]
    outer, inspections, LEDGER.mask = LEDGER.mask, Passed.inspections, 0
    try:
        trace = _trace(session, callee, arguments, callee.package in session.compared)
        if not trace.thorough and any(place.callee.package in session.compared for place in trace.reached):
            trace = _trace(session, callee, arguments, True)
        if Passed.inspections == inspections:
            session.memo[key] = trace, LEDGER.mask
    finally:
        LEDGER.mask |= outer
    return trace


def _trace(session: Session, callee: Value, arguments: Arguments, thorough: bool) -> Trace:
    passed: list[Value] = [Passed(index, value) for index, value in enumerate(arguments.values)]
    count = len(arguments.positional)
    keywords = dict(zip(arguments.keywords, passed[count:], strict=True))
    trace = Trace(thorough)
    trace.result = calls.invoke(
        session, callee, replace(arguments, positional=passed[:count], keywords=keywords, tracked=True), trace
    )
    return trace
