"""Writes a call's arguments another way, with the fewest changes and the same order of evaluation."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from keyword import iskeyword

from msgspec import Struct

from pincheck.checks._uses import listed
from pincheck.fixes.port import Port
from pincheck.flow.values import Value
from pincheck.model.span import Edit
from pincheck.python.nodes import Argument, Call, Comprehension, Lambda, Literal, Operation
from pincheck.python.walk import subexpressions
from pincheck.uses.use import Invocation, Slot

_EFFECTS = ("await", "yield", "yield from", ":=", "*", "**", "?")
_Change = tuple[int, int, str]


class Item(Struct, frozen=True, eq=False):
    """One value of the ported call."""

    name: str
    """The parameter that is to take it."""
    value: Value
    slot: Slot | None
    """Where the call passes it now. None for an old default, which `text` gives."""
    keyword: str
    text: str = ""


def spell(use: Invocation, items: Sequence[Item], dropped: Sequence[Slot]) -> Port | None:
    """None if the call cannot be written that way, or would then do something else."""
    plain = [item for item in items if not (item.slot and item.slot.argument.stars)]
    order = [item.slot.argument for item in plain if item.slot]
    written = sorted(order, key=lambda argument: argument.start)
    crossed = [(one, other) for one, other in combinations(order, 2) if one.start > other.start]
    is_rearranged = bool(crossed or dropped) or any(not (item.slot or item.keyword) for item in items)
    if (
        not all(_is_writable(use, item, position) for position, item in enumerate(items))
        or not all(_may_cross(use, one, other) for one, other in crossed)
        or (is_rearranged and any(argument.stars == 1 for argument in use.call.arguments))
        or (is_rearranged and len(plain) > len(written) and len(written) + len(dropped) < len(use.call.arguments))
    ):
        return None
    changes = [_removal(use, slot.argument) for slot in dropped]
    for place, item in zip(written, plain, strict=False):
        if item.slot and item.slot.argument is place:
            changes += [(place.start, _value_start(use, place), _prefix(item))] * (item.keyword != place.keyword)
        else:
            changes.append((place.start, place.end, _text(use, item)))
    if surplus := [_text(use, item) for item in plain[len(written) :]]:
        changes.append(_addition(use, surplus))
    edits = tuple(Edit(use.frame.file.span(start, end), text) for start, end, text in sorted(changes))
    return Port(edits, "; ".join(_advice(items, dropped, len({a.start for pair in crossed for a in pair}))))


def _is_writable(use: Invocation, item: Item, position: int) -> bool:
    if item.slot is None:
        # A decorator has no brackets to write in, and a lone generator has none of its own.
        return all(argument.end < use.call.end for argument in use.call.arguments) and not iskeyword(item.keyword)
    argument = item.slot.argument
    if (item.keyword or position) == item.slot.key:
        return True
    is_bare = isinstance(value := argument.value, Operation) and value.operator == ":=" and value.end == argument.end
    return not (argument.stars or is_bare or iskeyword(item.keyword)) and argument.end < use.call.end


def _may_cross(use: Invocation, one: Argument, other: Argument) -> bool:
    """History must see the exchange too, and a comment must stay with its argument."""
    data = use.frame.file.data
    if use.locals.origin(one.value) == use.locals.origin(other.value) and not (one.keyword or other.keyword):
        return False
    if b"\n" in data[other.start : one.end] and any(
        re.match(rb"[\s,]*#", data[a.end : use.call.end]) for a in (one, other)
    ):
        return False
    return _is_constant(one) or _is_constant(other) or not (_has_effects(one) or _has_effects(other))


def _is_constant(argument: Argument) -> bool:
    return isinstance(argument.value, Literal) or (isinstance(argument.value, Lambda) and not argument.value.formals)


def _has_effects(argument: Argument) -> bool:
    return any(
        isinstance(node, Call | Comprehension)
        or (isinstance(node, Lambda) and any(formal.default for formal in node.formals))
        or (isinstance(node, Operation) and node.operator in _EFFECTS and not _is_arithmetic(node))
        for node in subexpressions(argument.value)
    )


def _is_arithmetic(node: Operation) -> bool:
    return node.operator in ("*", "**") and len(node.operands) > 1


def _value_start(use: Invocation, argument: Argument) -> int:
    found = re.match(rb"[^=]*=[ \t]*", use.frame.file.data[argument.start : argument.end])
    return argument.start + (found.end() if found and argument.keyword else 0)


def _prefix(item: Item) -> str:
    return f"{item.keyword}=" if item.keyword else ""


def _text(use: Invocation, item: Item) -> str:
    if item.slot is None:
        return _prefix(item) + item.text
    argument = item.slot.argument
    return _prefix(item) + use.frame.file.data[_value_start(use, argument) : argument.end].decode()


def _removal(use: Invocation, argument: Argument) -> _Change:
    """With its comma. A comment stays."""
    comma = re.match(rb"(?:\s|#.*)*,\s*", use.frame.file.data[argument.end : use.call.end])
    assert comma
    comments = b"".join(re.findall(rb"#.*\n[ \t]*", comma[0]))
    return argument.start, argument.end + comma.end(), comments.decode()


def _addition(use: Invocation, texts: Sequence[str]) -> _Change:
    data, call = use.frame.file.data, use.call
    if not call.arguments:
        return call.end - 1, call.end - 1, ", ".join(texts)
    last = call.arguments[-1]
    indent = data[data.rfind(b"\n", 0, last.start) + 1 : last.start]
    line_end = re.match(rb" *, *(?:#.*)?\n", data[last.end : call.end])
    if line_end and not indent.strip():
        at = last.end + line_end.end()
        return at, at, "".join(f"{indent.decode()}{text},\n" for text in texts)
    return last.end, last.end, "".join(f", {text}" for text in texts)


def _advice(items: Sequence[Item], dropped: Sequence[Slot], reordered: int) -> Iterator[str]:
    passed = [(item, item.slot.keyword) for item in items if item.slot]
    if dropped:
        yield f"leave out the default of {listed(slot.places[0].name for slot in dropped)}"
    if reordered:
        yield "swap the two arguments" if reordered == 2 else "reorder the arguments"
    if named := [item.keyword for item, keyword in passed if item.keyword and not keyword]:
        yield f"pass {listed(named)} by name"
    if placed := [keyword for item, keyword in passed if keyword and not item.keyword]:
        yield f"pass {listed(placed)} by position"
    yield from (f"write `{i.keyword}` for `{was}`" for i, was in passed if was and i.keyword not in ("", was))
    if added := [f"{item.name}={item.text}" for item in items if item.slot is None]:
        yield f"pass {listed(added)}, as before"
