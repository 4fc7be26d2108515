"""override-mismatch: a pinned base class calls a method in a way that the project's override does not fit.

The base passes an argument that the override lacks, leaves out one that it needs, or passes them in another order
than the override's names assume. Give the override the signature of the base.

An override that is only narrower than its base is fine until the package makes such a call. Unless that call is
certain to run, the error needs the override to have fitted at an earlier pin.
"""

from pincheck.checks._uses import Objection, found, listed
from pincheck.checks.argument_moved import has_moved, plain
from pincheck.flow.objects import Function
from pincheck.model.binding import Fault, bind
from pincheck.model.finding import Finding
from pincheck.model.signature import Kind, Signature
from pincheck.uses.callbacks import Callback, callbacks, is_plain_method
from pincheck.uses.use import Override

CODE = "override-mismatch"


def check(use: Override) -> Objection | None:
    own, base = use.function.signature, use.base.signature
    if _takes_all(own, base) or not (is_plain_method(use.function) and is_plain_method(use.base)):
        return None
    unfit = [(call, faults[0]) for call in callbacks(use) if (faults := bind(own, call.shape).faults)]
    if not unfit:
        return None
    call, fault = min(unfit, key=lambda pair: not pair[0].is_certain)
    doubt = "" if call.is_certain else "the base may never make the call that it does not fit"
    return Objection("", lambda: _finding(use, call, fault), doubt)


def _takes_all(own: Signature, base: Signature) -> bool:
    """Whether it has the base's parameters, or the first of them and stars for the rest."""
    first, second = ([(p.name, p.kind, p.default is None) for p in each.parameters[1:]] for each in (own, base))
    is_open = tuple(kind for _, kind, _ in first[-2:]) == (Kind.VAR_POSITIONAL, Kind.VAR_KEYWORD)
    return first == second or (is_open and first[:-2] == second[: len(first) - 2])


def _note(title: str, function: Function) -> tuple[str, str]:
    return title, function.signature.render(function.name) + f"  {function.span}" * (title == "now")


def _finding(use: Override, call: Callback, fault: Fault) -> Finding:
    what = {
        "missing": f"without {listed(fault.missing or ('',))}, which this override needs",
        "too-many": "with more arguments than this override takes",
    }.get(fault.kind, f"with `{fault.argument}`, which this override does not take by that name")
    notes = [_note("now", use.base), ("called", str(call.span))]
    return found(use, CODE, "error", f"{use.package} calls {use.name}() {what}", notes=notes)


def check_order(then: Override, now: Override) -> Finding | None:
    own, old, new = (
        [p.label for p in function.signature.parameters[1:] if p.kind <= Kind.EITHER]
        for function in (now.function, then.base, now.base)
    )
    rows = enumerate(zip(own, old, new, strict=False), 1)
    moved = [
        (i, was, name) for i, (mine, was, name) in rows if plain(mine) == plain(was) and has_moved(was, name, old, new)
    ]
    if not moved or not any(call.shape.positional > moved[0][0] for call in callbacks(now)):
        return None
    message = f"{now.package} now passes `{moved[0][2]}` to {now.name}() where this override expects `{moved[0][1]}`"
    return found(now, CODE, "error", message, notes=[_note("was", then.base), _note("now", now.base)])
