"""default-changed: the call leaves out a parameter whose default is now another value.

Pass the old value to keep the old behaviour, or the new one to say that it is wanted. A default that is only
respelled, such as `0` to `False` or a constant to an enum, has not changed. Nor has one that became a marker for
a deprecation warning. The warning lasts until the next tag.
"""

from itertools import zip_longest

from pincheck.checks._uses import called, found, signature_note
from pincheck.checks._words import words
from pincheck.checks.argument_moved import has_moved
from pincheck.flow.trace import Place
from pincheck.model.finding import Finding
from pincheck.uses.defaults import differ, is_retyped
from pincheck.uses.use import Invocation

CODE = "default-changed"


def changed_defaults(then: Invocation, now: Invocation) -> list[tuple[Place, Place]]:
    old, new = _omitted(then), _omitted(now)
    pairs = []
    for name, place in new.items():
        renamed = (was for was in old.values() if _is_renamed(was, place))
        if (was := old.get(name) or next(renamed, None)) is not None and differ(was, place):
            pairs.append((was, place))
    return pairs


def _omitted(use: Invocation) -> dict[str, Place]:
    """By name. The definition that the caller means outweighs the wrappers and dispatchers that are reached first."""
    meant = getattr(use.trace.target, "symbol", "")
    places = sorted(use.trace.omitted, key=lambda place: place.callee.symbol != meant)
    return {place.name: place for place in reversed(places) if not place.name.startswith("_")}


def _is_renamed(was: Place, now: Place) -> bool:
    old, new = ([parameter.label for parameter in place.signature.parameters] for place in (was, now))
    is_alike = called(was) == called(now) and was.index == now.index
    is_alike &= not words(was.name).isdisjoint(words(now.name)) or sum(a != b for a, b in zip_longest(old, new)) == 1
    return (
        is_alike and not is_retyped(was, now) and was.name != now.name and not has_moved(was.name, now.name, old, new)
    )


def _default(place: Place) -> str:
    return place.signature.parameters[place.index].default or ""


def check(then: Invocation, now: Invocation) -> Finding | None:
    pairs = changed_defaults(then, now)[::-1]
    if not pairs or now.target is None:
        return None
    changes = "; ".join(f"`{new.name}` is now `{_default(new)}`, not `{_default(old)}`" for old, new in pairs)
    return found(
        now,
        CODE,
        "warning",
        f"{called(now.target)}() has another default: {changes}",
        notes=signature_note("now", pairs[0][1]),
    )
