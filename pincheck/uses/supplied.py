"""Keywords that a compiler passes to the calls in a kernel, whose body does not run as it is written."""

from msgspec.structs import replace

from pincheck.flow.frame import Frame
from pincheck.flow.objects import Arguments, Function
from pincheck.flow.trace import Raises, Trace
from pincheck.flow.values import SOMETHING, Value
from pincheck.python.nodes import FunctionDef
from pincheck.uses.following import follow


def follow_supplied(frame: Frame, callee: Value, arguments: Arguments) -> Trace:
    """Inside a decorated function, a private parameter whose absence the callee complains of is taken as given."""
    trace = follow(frame.session, callee, arguments)
    is_decorated = (
        frame.function is not None and isinstance(node := frame.function.node, FunctionDef) and node.decorators
    )
    if not (is_decorated and isinstance(trace.result, Raises) and isinstance(trace.target, Function)):
        return trace
    complaints = " ".join(raised.rejection.message for raised in trace.result.raised if raised.rejection)
    names = (formal.name for formal in trace.target.header.formals if formal.name.startswith("_"))
    supplied = {name: SOMETHING for name in names if name in complaints and name not in arguments.keywords}
    if not supplied:
        return trace
    return follow(frame.session, callee, replace(arguments, keywords=arguments.keywords | supplied))
