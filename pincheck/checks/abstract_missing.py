"""abstract-missing: a class is instantiated without a method that its pinned base requires.

The base marks the method as abstract, so the call raises `TypeError`. Define the method in the subclass.
"""

from pincheck.checks._uses import Objection, found, listed
from pincheck.flow.trace import Raises
from pincheck.python.walk import last_name
from pincheck.uses.use import Invocation

CODE = "abstract-missing"


def check(use: Invocation) -> Objection | None:
    result = use.trace.result
    rejection = result.raised[0].rejection if isinstance(result, Raises) and result.raised else None
    if rejection is None or not rejection.abstract:
        return None
    message = f"{last_name(use.call)} cannot be instantiated without the abstract {listed(rejection.abstract)}"
    return Objection("TypeError", lambda: found(use, CODE, "error", message), rejection.doubt)
