"""Which revision a call was written for: the one in force when its arguments were last put in order."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from pincheck.history.calls import Written
from pincheck.history.matching import origins, sources

Layout = Sequence[str]
"""The names of a callee's positional parameters at one revision."""


def written_for(
    versions: Sequence[tuple[int, Written]], layouts: Mapping[int, Layout], matter: Collection[int]
) -> tuple[int, bool]:
    """The revision, and whether that is certain.

    `versions` holds the call's forms, oldest first, each with the revision then in force. Revisions count back from
    today's, which is 0. `matter` holds the positions whose parameters differ between revisions.
    """
    revision, is_certain = versions[0][0], True
    for (_, old), (in_force, new) in pairwise(versions):
        places = sources(old, new)
        if revision not in layouts or (old.targets and new.targets and _is_rearranged(old.targets, new.targets)):
            revision, is_certain = in_force, True
        elif old.arguments.keys() == new.arguments.keys() and all(places.get(p) == p for p in new.arguments):
            continue
        elif (ported := _port(old, new, layouts, revision, in_force)) is not None:
            revision, is_certain = ported, True
        elif any(places.get(p, p) != p for p in matter) or (matter and not any(p in old.arguments for p in matter)):
            revision, is_certain = in_force, True
        elif matter and not any(p in places for p in matter):
            is_certain = False
    return revision, is_certain


def last_edited(versions: Sequence[tuple[int, Written]]) -> int:
    """The revision in force when the call's values last changed, or the order in which it unpacks its result."""
    revision = versions[0][0]
    for (_, old), (in_force, new) in pairwise(versions):
        before, after = (sorted(passed.origin for passed in call.arguments.values()) for call in (old, new))
        if before != after or _is_rearranged(old.targets, new.targets):
            revision = in_force
    return revision


def _is_rearranged(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    return len(old) != len(new) or any(name in old and old[index] != name for index, name in enumerate(new))


def _port(old: Written, new: Written, layouts: Mapping[int, Layout], revision: int, in_force: int) -> int | None:
    """The revision whose change of signature the edit equals."""
    known, places = origins(old, new), sources(old, new)
    for other in sorted(layouts, key=lambda other: (other != in_force, other)):
        layout = layouts[other]
        moved = {
            position: name if name in new.arguments or name not in layout else layout.index(name)
            for position, name in enumerate(layouts[revision])
            if position in known
            and (name in layout or name in new.arguments)
            and name not in layout[position : position + 1]
        }
        kept = (
            to in new.arguments and (places.get(to) == p or new.arguments[to].origin == known[p])
            for p, to in moved.items()
        )
        if moved and all(kept):
            return other
    return None
