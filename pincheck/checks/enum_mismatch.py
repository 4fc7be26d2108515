"""enum-mismatch: a number that is passed to a C function is not the enumerator that it is meant to be.

Callers that use ctypes write enum values by hand. The number is in no enumerator of the parameter's type at the pin,
or it is held in a variable that is named after an enumerator with another value. An enum of bit flags takes any
combination of them. Take the value from the pinned header, or move the pin to a revision that has the enumerator.
"""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import reduce
from operator import or_

from pincheck.checks._uses import found
from pincheck.flow.values import Const, members
from pincheck.model.finding import Finding
from pincheck.python.walk import last_name
from pincheck.uses.prototypes import enumerators, headers_of
from pincheck.uses.sites import Site
from pincheck.uses.truth import unboxed
from pincheck.uses.use import Invocation
from pincheck.uses.words import spelling, unwrapped

CODE = "enum-mismatch"


def check(site: Site, use: Invocation, open_enums: Sequence[str]) -> Finding | None:
    headers = headers_of(use.frame.session, use.callee)
    for slot in use.slots if headers else ():
        if not (headers and slot.places):
            continue
        place, node = slot.places[0], slot.argument.value
        parameter = place.signature.parameters[place.index]
        known, is_complete = enumerators(headers, place.callee.symbol, parameter)
        is_complete &= not any(fnmatchcase(parameter.type, pattern) for pattern in open_enums)
        passed = members(unboxed(site, use.arguments.values[slot.index], node)) if known else ()
        numbers = [value.value for value in passed if isinstance(value, Const) and isinstance(value.value, int)]
        if not numbers or len(numbers) < len(passed):
            continue
        written = spelling(last_name(unwrapped(node) or node))
        meant = next((name for name in known if spelling(name) == written), "")
        if meant and known[meant] not in numbers:
            message = f"`{meant}` is {known[meant]} at this pin, not {numbers[0]}"
        elif is_complete and not any(_is_taken(number, set(known.values())) for number in numbers):
            message = f"{parameter.type} has no enumerator with the value {numbers[0]} at this pin"
        else:
            continue
        return found(use, CODE, "error", f"{use.name}(): {message}", [(node, f"goes to `{place.name}`")])
    return None


def _is_taken(number: int, values: set[int]) -> bool:
    are_flags = max(values) > 2 and all(value.bit_count() <= 1 for value in values)
    return number in values or (are_flags and not number & ~reduce(or_, values))
