"""Pairs the calls of two commits one to one, and the arguments of each pair."""

from collections.abc import Callable, Hashable, Sequence

from pincheck.history.calls import Place, Written

Pairs = dict[Written, Written]
"""From a call to what it was before."""


def _values(call: Written) -> Hashable:
    return tuple(sorted(passed.origin for passed in call.arguments.values()))


def _texts(call: Written) -> Hashable:
    return tuple(sorted(passed.text for passed in call.arguments.values()))


def _exactly(call: Written) -> Hashable:
    return tuple((place, passed.origin) for place, passed in call.arguments.items())


_LIKENESSES: tuple[tuple[Callable[[Written], Hashable], bool], ...] = (
    # Each goes with whether calls that are alike must also be equal in number.
    (lambda call: (call.scope, _values(call)), True),
    (lambda call: (call.scope, _exactly(call)), False),
    (lambda call: (call.scope, _values(call)), False),
    (lambda call: (call.scope, _texts(call)), False),
    (lambda call: call.scope, True),
    (_values, True),
    (_exactly, False),
    (_texts, False),
    (lambda call: call.scope.rpartition(".")[2], True),
)


def pair(before: Sequence[Written], after: Sequence[Written]) -> Pairs:
    """The most alike pair up first, each group in its order."""
    pairs: Pairs = {}
    for likeness, needs_equal_number in _LIKENESSES:
        taken = set(pairs.values())
        groups: dict[Hashable, tuple[list[Written], list[Written]]] = {}
        for side, calls in enumerate(([c for c in after if c not in pairs], [c for c in before if c not in taken])):
            for call in calls:
                groups.setdefault(likeness(call), ([], []))[side].append(call)
        for new, old in groups.values():
            if len(new) == len(old) or not needs_equal_number:
                pairs.update(zip(new, old, strict=False))
    taken = set(pairs.values())
    for call in (call for call in after if call not in pairs):
        near = [old for old in before if old not in taken and (old.scope == call.scope or len(before) == len(after))]
        best = max(near, key=lambda old: len(sources(old, call)), default=None)
        if best is not None and 2 * len(sources(best, call)) > len(call.arguments):
            pairs[call] = best
            taken.add(best)
    return pairs


def origins(before: Written, after: Written) -> dict[Place, tuple[str, ...]]:
    """Those of the earlier call, in the words of the later one: a parameter that was renamed has not changed."""
    pairs = zip(before.parameters, after.parameters, strict=False)
    renamed = {old: new for old, new in pairs if old not in after.parameters and new not in before.parameters}
    return {
        place: tuple(renamed.get(token, token) for token in passed.origin) for place, passed in before.arguments.items()
    }


def sources(before: Written, after: Written) -> dict[Place, Place]:
    """For each argument that can be recognised, the place that it had."""
    known = origins(before, after)
    found: dict[Place, Place] = {}
    for place, passed in after.arguments.items():
        same = [old for old, origin in known.items() if origin == passed.origin]
        same = same or [old for old, other in before.arguments.items() if other.text == passed.text]
        if not same:
            words = {token for token in passed.origin if token[0] not in "(<"}
            shared = {old: len(words.intersection(origin)) for old, origin in known.items()}
            best = [old for old, count in shared.items() if count and count == max(shared.values())]
            same = best if len(best) == 1 else []
        if same:
            found[place] = place if place in same else same[0]
    return found
