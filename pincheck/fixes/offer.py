"""Gives a finding its port."""

from collections.abc import Sequence

from msgspec.structs import replace

from pincheck.checks import _evidence as evidence
from pincheck.checks import argument_ignored, argument_moved, call_rejected, default_changed, name_missing
from pincheck.checks import result_mismatch as results
from pincheck.checks._uses import listed
from pincheck.fixes.calls import port_call
from pincheck.fixes.names import port_name
from pincheck.fixes.port import Port
from pincheck.model.finding import Finding
from pincheck.model.span import Edit
from pincheck.python.walk import dotted
from pincheck.uses.use import Invocation, Reference, Unpacking, Use

_OF_CALLS = (argument_ignored.CODE, argument_moved.CODE, call_rejected.CODE, default_changed.CODE)


def with_port(finding: Finding, thens: Sequence[Use], now: Use, ends: Sequence[Use]) -> Finding:
    """`thens` hold the use at each revision that it may have been written for. All must lead to the same port.

    `ends` hold it at the other end of a range, if it is sound there. Where the ends differ, a bound is at fault.
    """
    if any(evidence.objection_to(now) or any(evidence.changes(end, now, is_recent=False)) for end in ends):
        return finding
    ports = {_port(finding.code, then, now) for then in thens}
    if len(ports) != 1 or (port := ports.pop()) is None:
        return finding
    command = "pincheck --fix --write-defaults" if finding.code == default_changed.CODE else "pincheck --fix"
    notes = [note for note in finding.notes if note[0] not in ("fix", "moved", "near")]
    return replace(finding, edits=port.edits, notes=(*notes, ("fix", f"{port.advice} ({command})")))


def _port(code: str, then: Use, now: Use) -> Port | None:
    if code in _OF_CALLS and isinstance(then, Invocation) and isinstance(now, Invocation):
        return port_call(then, now)
    if code == name_missing.CODE and isinstance(then, Reference) and isinstance(now, Reference):
        return port_name(then, now)
    if code == results.CODE and isinstance(then, Unpacking) and isinstance(now, Unpacking):
        return _port_unpacking(then, now)
    return None


def _port_unpacking(then: Unpacking, now: Unpacking) -> Port | None:
    old, new = ({items.names for items in results.tuples_of(use)} for use in (then, now))
    if len(old) != 1 or len(new) != 1:
        return None
    was, names = old.pop(), new.pop()
    targets = [dotted(target) for target in now.targets]
    kept = [target for target in targets if target != "_"]
    is_reordered = sorted(set(was)) == sorted(was) == sorted(names) and len(was) == len(targets) and all(was)
    # Where one target is part of another, the order of assignment matters.
    if not (is_reordered and all(targets)) or sum(f"{a}.".startswith(f"{b}.") for a in kept for b in kept) > len(kept):
        return None
    edits = (
        Edit(now.frame.file.span(target.start, target.end), targets[was.index(name)])
        for target, before, name in zip(now.targets, was, names, strict=True)
        if before != name
    )
    return Port(tuple(edits), f"unpack in the order {listed(names)}")
