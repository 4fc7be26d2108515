"""arguments-crossed: two arguments are each named after the other's parameter.

This needs no history. Names are followed through local assignments. A crossed source and destination is an error.
Any other pair is a warning, unless it looks deliberate: named by keyword, a transpose, or the reverse call beside the
forward one. If the swap is meant, say so with an ignore comment.
"""

from itertools import combinations

from pincheck.checks._uses import called, found, listed, signature_note
from pincheck.checks._words import ROLES, names_of, prefers, words
from pincheck.model.finding import Finding
from pincheck.python.nodes import Literal
from pincheck.python.walk import last_name
from pincheck.uses.use import Invocation, Slot

CODE = "arguments-crossed"
_DELIBERATE = ("swap", "flip", "revers", "transpos", "invers", "invert", "rotat", "mirror", "__r")


def check(use: Invocation) -> Finding | None:
    if len(use.origins) < 2 or len([each for each in use.call.arguments if type(each.value) is not Literal]) < 2:
        return None
    slots = [slot for slot in use.slots if slot.places and not slot.argument.stars and slot.places[0].name]
    named = [(slot, names) for slot in slots if (names := names_of(slot.argument.value, use.locals))]
    crossed = []
    for (one, one_names), (other, other_names) in combinations(named, 2):
        first, second = one.places[0].name, other.places[0].name
        if (
            first != second
            and prefers(one_names, first, second) == second
            and prefers(other_names, first, second) == first
        ):
            is_role = words(first) ^ words(second) == ROLES.keys()
            if is_role or not _is_deliberate(use, one, other):
                crossed.append((not is_role, one.index, other.index))
    if not crossed:
        return None
    is_warning, *indexes = min(crossed)
    one, other = (use.slots[index] for index in indexes)
    place = one.places[0]
    pair = listed(slot.places[0].name for slot in (one, other))
    message = f"{called(place)}() takes {pair}, and these arguments are named the other way round"
    labels = [(slot.argument, f"goes to `{slot.places[0].name}`") for slot in (one, other)]
    return found(use, CODE, "warning" if is_warning else "error", message, labels, signature_note("now", place))


def _is_deliberate(use: Invocation, one: Slot, other: Slot) -> bool:
    file, function = use.frame.file, use.frame.function
    if one.keyword or other.keyword or min(len(slot.places[0].name) for slot in (one, other)) < 3:
        return True
    around = function.node if function else use.node
    text = "".join(file.text(around).lower().split())
    first, second = ("".join(file.text(slot.argument).lower().split()) for slot in (one, other))
    is_beside_forward = text.count(f"{last_name(use.call).lower()}(") > 1 and f"{second},{first}" in text
    return is_beside_forward or any(word in text for word in _DELIBERATE)
