"""Ports a call: each value goes to the parameter that had it, which following the new call must confirm."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pincheck.checks import _evidence as evidence
from pincheck.checks._uses import called
from pincheck.checks.argument_moved import has_moved
from pincheck.checks.default_changed import changed_defaults
from pincheck.fixes import defaults
from pincheck.fixes.port import Port
from pincheck.fixes.renames import names_of, new_name
from pincheck.fixes.spelling import Item, spell
from pincheck.flow.objects import core
from pincheck.flow.trace import Place, Raises
from pincheck.flow.values import present
from pincheck.model.signature import Kind
from pincheck.python.nodes import ClassDef, FunctionDef, Import
from pincheck.python.walk import dotted
from pincheck.uses.definitions import callees_of
from pincheck.uses.following import follow
from pincheck.uses.use import Invocation, Slot


def port_call(then: Invocation, now: Invocation) -> Port | None:
    if [slot.key for slot in then.slots] != [slot.key for slot in now.slots] or _may_call_another(now):
        return None
    # A call that is refused stops short of some of the functions that its port will reach.
    callees = [*now.trace.reached, *callees_of(now.frame.session, now.callee)]
    items, dropped = [], []
    for slot, value in zip(then.slots, now.arguments.values, strict=True):
        if (name := _meant(then, now, slot, callees)) is not None:
            items.append(Item(name, value, slot, slot.keyword))
        elif slot.index + 1 < len(then.arguments.positional) and defaults.is_default(slot):
            dropped.append(slot)  # It only held the place for a later argument.
        else:
            return None
    # A port ends the call's history, and with it any warning of a changed default. So the port keeps those too.
    needed = _now_required(then, now, callees, {item.name for item in items})
    for _ in range(2):
        added = [defaults.written_out(was, place, now) for was, place in needed]
        if None in added:
            return None
        items += filter(None, added)
        found = next(_ports(then, now, items, dropped), None)
        if found is None or not (needed := changed_defaults(then, found[1])):
            return found[0] if found and found[0].edits else None
    return None


def _may_call_another(use: Invocation) -> bool:
    """Such as a fallback for when the package is not installed, which a port would leave behind."""
    callees, name = present(use.callee), dotted(use.call.function)
    if len(callees) > 1:
        return len({(callee.package, getattr(core(callee), "symbol", "")) for callee in callees}) > 1
    scope = use.frame.module.source
    kinds = {type(site.statement) for site in scope.sites.get(name.partition(".")[0], ())} if scope else set()
    return Import in kinds and bool(kinds & {FunctionDef, ClassDef})


def _counterpart(was: Place, now: Invocation, callees: Sequence[Place]) -> Place | None:
    alike = {place.signature: place for place in reversed(callees) if called(place) == called(was)}
    if len(alike) == 1:
        return alike.popitem()[1]
    return None if alike else now.target


def _meant(then: Invocation, now: Invocation, slot: Slot, callees: Sequence[Place]) -> str | None:
    """The parameter that is now to take the value. Empty for `*args` and `**kwargs`; None if there is none."""
    names = {name for place in callees for name in names_of(place)}
    was = slot.places[0] if slot.places else None
    for name in (slot.keyword, was.name if was else ""):
        if name in names:
            return name
    if then.trace.deprecations and len(shimmed := then.trace.shimmed(slot.index) & names) == 1:
        return shimmed.pop()
    if was is None or not was.name:
        return ""
    place = _counterpart(was, now, callees)
    if place and (name := new_name(was, place)):
        return name
    if place and not slot.keyword and slot.index < len(layout := now.layout):
        is_in_place = not has_moved(was.name, layout[slot.index], names_of(was), names_of(place))
        return layout[slot.index] if is_in_place and not defaults.is_default(slot) else None
    return None


def _now_required(
    then: Invocation, now: Invocation, callees: Sequence[Place], given: set[str]
) -> list[tuple[Place, Place]]:
    pairs = []
    for was in then.trace.omitted:
        if then.target and was.callee is then.target.callee and (place := _counterpart(was, now, callees)):
            name = was.name if was.name in names_of(place) else new_name(was, place)
            pairs += [
                (was, replace(place, index=index))
                for index, parameter in enumerate(place.signature.parameters)
                if name and parameter.label == name and parameter.default is None and name not in given
            ]
    return list({place.name: (was, place) for was, place in pairs}.values())


def _ports(
    then: Invocation, now: Invocation, items: list[Item], dropped: list[Slot]
) -> Iterator[tuple[Port, Invocation]]:
    for arranged in _arrangements(now, items):
        if (port := spell(now, arranged, dropped)) and (ported := _followed(then, now, arranged)):
            yield port, ported


def _arrangements(now: Invocation, items: list[Item]) -> Iterator[list[Item]]:
    """The nearest to what is written first: in the same order, with as many by position, then fewer, then more."""
    yield [replace(item, keyword=item.keyword and (item.name or item.keyword)) for item in items]
    by_name = {item.name: item for item in items if item.name}
    written = [item for item in items if item.slot and not item.slot.keyword]
    nameless = (item for item in written if not item.name)
    # Behind a wrapper, a method's signature still shows the receiver.
    layout = [name for at, name in enumerate(now.layout) if at or name not in ("self", "cls") or name in by_name]
    ordered: list[Item] = []
    for name in layout:
        if (item := by_name.get(name) if name else next(nameless, None)) is None:
            break
        ordered.append(item)
    ordered += nameless if len(ordered) == len(layout) else ()
    pairs = enumerate(zip(ordered, written, strict=False))
    in_place = next((index for index, (a, b) in pairs if a is not b), min(len(ordered), len(written)))
    least = sum(p.kind == Kind.POSITIONAL_ONLY for p in now.target.visible.parameters) if now.target else 0
    is_reordered = set(ordered[: len(written)]) == set(written)
    for count in dict.fromkeys([len(written) if is_reordered else in_place, in_place, least, len(ordered)]):
        rest = [item for item in items if item not in ordered[:count]]
        if all(item.name or item.keyword for item in rest):
            yield [replace(item, keyword="") for item in ordered[:count]] + [
                replace(item, keyword=item.name or item.keyword) for item in rest
            ]


def _followed(then: Invocation, now: Invocation, items: list[Item]) -> Invocation | None:
    """The call as it would be, if each value then lands where it is meant to."""
    positional = [item.value for item in items if not item.keyword]
    keywords = {item.keyword: item.value for item in items if item.keyword}
    if len(positional) + len(keywords) != len(items):
        return None
    # The positions of values that cannot be seen must not have changed.
    if now.arguments.more_positional and (
        now.layout[: len(then.layout)] != then.layout or len(positional) != len(now.arguments.positional)
    ):
        return None
    arguments = replace(now.arguments, positional=positional, keywords=keywords)
    trace = follow(now.frame.session, now.callee, arguments)
    for index, item in enumerate(items):
        landed = [place.name for place in trace.landings.get(index, ())][:1]
        if item.name:
            is_right = landed == [item.name]
        else:
            fates = then.trace.fates.get(item.slot.index) if item.slot else None
            is_right = landed == [""] or (not landed and trace.fates.get(index) == fates)
        if not is_right:
            return None
    origins = [now.origins[item.slot.index] for item in items if item.slot]
    ported = replace(now, arguments=arguments, origins=origins, trace=trace)
    return None if isinstance(trace.result, Raises) or evidence.objection_to(ported) else ported
