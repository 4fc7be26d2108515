"""call-rejected: the callee does not take these arguments at the pin.

A keyword is unknown, there are too many arguments, one is missing, or one is given twice. `*args` and `**kwargs` are
followed through wrappers, decorators and `super()` to the function that refuses them.

Where a decorator or a metaclass cannot be followed, or the body raises because of a value, the error needs the call
to have been sound at an earlier pin, or a keyword that the package names nowhere. The same holds for a keyword that
only a stub refuses. Where a stub alone asks for a keyword in place of a position, the call is unchecked.
"""

import re
from functools import partial

from pincheck.checks._uses import Objection, called, found, grafted, listed, signature_note, taking
from pincheck.flow import classes
from pincheck.flow.calls import MAYBE_OTHER
from pincheck.flow.declared import Method
from pincheck.flow.modules import Module
from pincheck.flow.objects import Bound, Function, Instance
from pincheck.flow.trace import Place, Raised, Raises, Rejection
from pincheck.model.finding import Finding
from pincheck.model.signature import Kind
from pincheck.uses.searching import is_written
from pincheck.uses.use import Invocation

CODE = "call-rejected"


def check(use: Invocation) -> Objection | None:
    trace = use.trace
    raised: list[Raised] = trace.result.raised if isinstance(trace.result, Raises) else []
    candidates = [(each, "") for each in raised if each.rejection and not each.rejection.abstract]
    if any(each.rejection and each.rejection.doubt == MAYBE_OTHER for each in raised):
        candidates = [(each, MAYBE_OTHER) for each, _ in candidates]  # That path may not raise at all.
    for each in trace.rejections if not candidates else ():
        # Refused on some path, an argument that no other path takes is a fault wherever it has an effect.
        index = each.rejection.argument if each.rejection else None
        if index is not None and index not in trace.landings and "read" not in trace.fates.get(index, ()):
            candidates.append((each, "another path may take it" if trace.fates.get(index) else ""))
    if not candidates:
        return None
    first, doubt = min(candidates, key=lambda pair: bool(pair[1] or (pair[0].rejection and pair[0].rejection.doubt)))
    rejection = first.rejection
    assert rejection is not None
    is_stubbed = (
        isinstance(rejection.callee, Function)
        and bool(rejection.callee.scope.module.package)
        and rejection.callee.file.is_stub
    )
    finding = partial(_finding, use, rejection)
    is_partly, doubt = doubt not in ("", MAYBE_OTHER), rejection.doubt or doubt
    top = use.frame.session.top(rejection.callee.symbol.partition(".")[0])
    is_compiled = is_stubbed or isinstance(rejection.callee, Method)
    excuse = (
        partial(grafted, top.provider, rejection.callee.symbol)
        if is_compiled and isinstance(top, Module) and top.package
        else partial(_implemented, use, rejection)
    )
    if doubt and not is_partly and _is_unheard_of(use, rejection):
        return Objection(first.exception, finding, excuse=excuse, is_stubbed=is_stubbed)
    doubt = doubt or _replaced(use, rejection)
    suspicion, is_weak = partial(_overridden, use, rejection), partial(_is_weak, use, rejection)
    return Objection(first.exception, finding, doubt, rejection.opaque, excuse, is_stubbed, suspicion, is_weak)


def _is_weak(use: Invocation, rejection: Rejection, was_sound: bool) -> bool:
    """Whether a stub refuses what compiled code often takes: a keyword by position, an alias, or a wrapper's call."""
    fault, keyword, parameters = rejection.fault, _unknown_keyword(rejection), rejection.signature.parameters
    if fault and fault.kind == "too-many" and any(each.kind == Kind.KEYWORD_ONLY for each in parameters):
        return True
    if keyword and any(keyword in each.label.split("_or_") for each in parameters if "_or_" in each.label):
        return True
    if was_sound or not isinstance(callee := rejection.callee, Function):
        return False
    if keyword:
        return callee.file.mentions(keyword) or not _is_unheard_of(use, rejection)
    return len(use.trace.entered) > 1


def _implemented(use: Invocation, rejection: Rejection) -> str:
    """A protocol asks for the least, and what implements it may take more."""
    callee, keyword = rejection.callee, _unknown_keyword(rejection)
    owner = callee.scope.owner if isinstance(callee, Function) else None
    if not (keyword and owner and classes.is_protocol(owner)):
        return ""
    return "an implementation takes it" if is_written(owner.provider, keyword, taking(keyword, use.name)) else ""


def _unknown_keyword(rejection: Rejection) -> str:
    """Empty if the fault is of another kind."""
    return str(rejection.fault.argument) if rejection.fault and rejection.fault.kind == "unknown-keyword" else ""


def _overridden(use: Invocation, rejection: Rejection) -> str:
    """An object that is only declared to be of a class may be of a subclass that takes the keyword."""
    callee, keyword = use.callee, _unknown_keyword(rejection)
    is_loose = isinstance(callee, Bound) and isinstance(callee.receiver, Instance) and not callee.receiver.exact
    if not (is_loose and keyword):
        return ""
    world, written = use.frame.session.world, use.frame.file.text(use.call.function)
    takes = taking(keyword, use.name)
    is_self = written.startswith(("self.", "super(")) and written.count(".") == 1
    providers = [] if is_self else [world.project, *world.packages.relatives(use.package)]
    if any(is_written(provider, keyword, takes) for provider in providers):
        return "a subclass takes it"
    takes_any = rf"(?s)\A(?=.*def {use.name}\(\s*self,(?:[^()]|\([^()]*\))*\*\*).*\b{keyword}\b"
    return "a subclass may take it" if any(is_written(each, keyword, takes_any) for each in providers[1:]) else ""


def _replaced(use: Invocation, rejection: Rejection) -> str:
    """A factory may have been told to make a class of the project's, which takes more keywords than its base."""
    symbols = rejection.callee.symbol, use.target.callee.symbol if use.target else ""
    if not (keyword := _unknown_keyword(rejection)) or [s.endswith(".__init__") for s in symbols] != [True, False]:
        return ""
    takes = rf"def __init__\((?:[^)]*\b{keyword}\b[^)]*\*\*|(?:.*\n){{1,12}}?.*\.pop\(\s*.{keyword}\b)"
    return "a subclass in the project takes it" if is_written(use.frame.session.world.project, keyword, takes) else ""


def _is_unheard_of(use: Invocation, rejection: Rejection) -> bool:
    """A decorator or a subclass that took the keyword would have to name it somewhere."""
    keyword, session = _unknown_keyword(rejection), use.frame.session
    if not (keyword and isinstance(rejection.callee, Function)):
        return False
    tops = (session.top(place.callee.symbol.partition(".")[0]) for place in use.trace.reached)
    providers = {top.provider for top in tops if isinstance(top, Module)}
    if not providers or any(is_written(provider, keyword, rf"\b{re.escape(keyword)}\b") for provider in providers):
        return False
    return not is_written(
        session.world.project,
        keyword,
        rf"['\"]{keyword}['\"]|{taking(keyword)}|^ +{keyword} *:",
    )


def _finding(use: Invocation, rejection: Rejection) -> Finding:
    place = next(
        (p for p in use.trace.reached if p.callee is rejection.callee and p.signature == rejection.signature), None
    )
    place = place or Place(rejection.callee, rejection.signature, 0, 0)
    outer = use.target or place
    is_wrapped = use.trace.target is not None and outer.callee.symbol != use.trace.target.symbol
    subject = f"{use.name if is_wrapped else called(outer)}()"
    slot = use.slots[rejection.argument] if rejection.argument is not None else None
    fault = rejection.fault
    if fault is None:
        message = f"{subject} raises for these arguments" + (
            f": {' '.join(rejection.message.split())[:200]}" if rejection.message else ""
        )
    elif fault.kind == "missing":
        message = f"{subject} needs {listed(fault.missing)}"
    elif fault.kind == "too-many":
        most = sum(parameter.kind <= Kind.EITHER for parameter in place.visible.parameters)
        message = (
            f"{subject} takes at most {most} by position"
            if place is outer
            else f"{subject} takes fewer arguments by position"
        )
    else:
        message = {
            "unknown-keyword": f"{subject} takes no keyword `{fault.argument}`",
            "positional-only": f"{subject} takes `{fault.argument}` by position only",
            "duplicate": f"{subject} gets `{fault.argument}` twice",
        }[fault.kind]
    notes = signature_note("now", outer) + (
        signature_note("calls", place) if place.callee.symbol != outer.callee.symbol else []
    )
    return found(use, CODE, "error", message, [(slot.argument, "refused")] if slot else [], notes)
