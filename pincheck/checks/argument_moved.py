"""argument-moved: an unchanged argument now lands in another parameter.

The call still binds, so nothing raises: `put(a, b, n)`, written for `put(src, dst, size)`, copies backwards under
`put(dst, src, size)`. Each call is judged against the pin that was in force when its arguments were last put in
order, so it keeps failing after the move is merged, until it is ported. Reorder the arguments or name them.

A parameter that was only renamed has not moved, and a shim that keeps the old order working is no error. If the
calls are right as they stand, record that with `pincheck accept PACKAGE`.
"""

import re
from collections.abc import Sequence

from pincheck.checks._uses import called, found, signature_note
from pincheck.checks._words import names_of, prefers
from pincheck.flow.objects import Function
from pincheck.flow.trace import Place
from pincheck.model.finding import Finding
from pincheck.model.signature import Kind
from pincheck.python.nodes import Literal, Name
from pincheck.uses.defaults import is_retyped
from pincheck.uses.use import Invocation, Slot

CODE = "argument-moved"


def plain(name: str) -> str:
    return name.replace("_", "").lower()


def has_moved(was: str, now: str, old_names: Sequence[str], new_names: Sequence[str]) -> bool:
    """Renamed in place, unless the old name went elsewhere or the new one came from elsewhere. `a_or_b` takes both."""
    is_same = plain(was) == plain(now) or was in now.split("_or_") or now in was.split("_or_")
    return bool(was and now) and not is_same and (was in new_names or now in old_names)


def _names(place: Place) -> list[str]:
    return [p.label for p in place.visible.parameters if p.kind not in (Kind.VAR_POSITIONAL, Kind.VAR_KEYWORD)]


def _is_alias(was: Place, now: Place) -> bool:
    """Renamed in place, with the old name kept as an optional parameter that feeds the new one."""
    kept = next((p for p in now.signature.parameters if p.name == was.name), None)
    if not isinstance(now.callee, Function) or kept is None or kept.default is None or now.name in _names(was):
        return False
    return (
        re.search(
            rf"\b{now.name} = {was.name}\b|{was.name}\W.{{0,80}}(?:renamed|deprecated).{{0,80}}\b{now.name}\b".encode(),
            now.callee.file.data,
        )
        is not None
    )


def _plain_value(use: Invocation, slot: Slot) -> str:
    node = slot.argument.value
    return use.frame.file.text(node) if isinstance(node, Literal | Name) and not slot.argument.stars else ""


def moved_slots(then: Invocation, now: Invocation) -> list[tuple[Slot, Place, Place]]:
    """Each positional value that lands elsewhere, with the parameter that took it and the one that does."""
    moved = []
    for old, new in zip(then.slots, now.slots, strict=False):
        if old.keyword or new.keyword or not old.places or not new.places:
            continue
        meant = {plain(place.name) for place in old.places} | set(map(plain, then.trace.shimmed(old.index)))
        taken = {plain(place.name) for place in new.places} | set(map(plain, now.trace.shimmed(new.index)))
        was, place = old.places[0], new.places[0]
        is_moved = meant.isdisjoint(taken) and has_moved(was.name, place.name, _names(was), _names(place))
        literal = new.argument.value
        is_replaced = (
            meant.isdisjoint(taken) and isinstance(literal, Literal) and type(literal.value) is is_retyped(was, place)
        )
        if is_replaced or (is_moved and not _is_alias(was, place)):
            moved.append((new, was, place))
    texts = {place.name: _plain_value(now, slot) for slot, _, place in moved}
    if all(text and texts.get(was.name) == text for (_, was, _), text in zip(moved, texts.values(), strict=False)):
        return []  # Equal values have changed places.
    names = ((names_of(slot.argument.value, now.locals), was.name, place.name) for slot, was, place in moved)
    votes = {choice == new for given, old, new in names if (choice := prefers(given, old, new))}
    return [] if votes == {True} else moved


def check(then: Invocation, now: Invocation) -> Finding | None:
    moved = moved_slots(then, now)
    if not moved:
        return None
    _, was, place = moved[0]
    swapped = len(moved) == 2 and (was.name, place.name) == (moved[1][2].name, moved[1][1].name)
    if swapped:
        message = f"{called(place)}() now takes `{place.name}` before `{was.name}`, so these arguments change places"
    else:
        message = f"{called(place)}() now takes `{place.name}` where this call passes `{was.name}`"
    labels = [(slot.argument, f"now `{new.name}`") for slot, _, new in moved if not slot.argument.stars]
    is_portable = all(old.name in _names(new) for _, old, new in moved)
    fix = (
        "swap the two arguments"
        if swapped
        else "pass each by its name"
        if is_portable
        else f"`{was.name}` is gone; rewrite the call"
    )
    notes = [*signature_note("was", was), *signature_note("now", place), ("fix", fix)]
    return found(now, CODE, "error", message, labels, notes)
