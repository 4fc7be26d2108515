"""The unit that a written value counts in, by its arithmetic or else by its name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce

from pincheck.python.nodes import Attribute, Call, Comprehension, Expression, Literal, Name, Operation
from pincheck.python.origins import Locals
from pincheck.python.walk import last_name
from pincheck.uses.words import spelling

_ITEM = "bytes per element"
_DEEPEST = 10
_BY_MEMBER = {
    **dict.fromkeys(("element_size", "itemsize", "sizeof"), _ITEM),
    **dict.fromkeys(("numel", "nelement", "shape", "stride()", "size()"), "elements"),
    **dict.fromkeys(("total_seconds", "time()", "monotonic()", "perf_counter()"), "seconds"),
}
_BY_WORD = {
    **dict.fromkeys(("bytes", "nbytes", "byte"), "bytes"),
    **dict.fromkeys(("elements", "elems", "numel", "nelems"), "elements"),
    **dict.fromkeys(("pairs", "packed"), "pairs"),
    **dict.fromkeys(("seconds", "secs", "sec"), "seconds"),
    **dict.fromkeys(("milliseconds", "millis", "msec", "msecs", "ms"), "milliseconds"),
}
_ITEM_WORDS = frozenset({"elem", "element", "item", "dtype", "itemsize", "elemsize", "elsize"})
_KEEP_UNIT = ("int", "float", "round", "abs", "min", "max", "ceil", "floor", "list", "tuple", "sum")
_TIMES = {("seconds", 1000): "milliseconds", ("milliseconds", 0.001): "seconds", ("pairs", 2): "elements"}
_OVER = {("milliseconds", 1000): "seconds", ("elements", 2): "pairs"}

Measure = str | float
"""A unit, a plain number, or the empty string where nothing shows."""


def units_of(node: Expression, path: Sequence[str | int], known: Locals, wanted: str) -> Iterator[str]:
    """The unit of the value, or of each of its items. `path` picks an item first."""
    for index in path:
        items = _items(node, known)
        if not isinstance(index, int) or not -len(items) <= index < len(items):
            return
        node = items[index]
    for item in _items(node, known) or [node]:
        found = _Meter(known, wanted).measure(item, 0)
        if isinstance(found, str) and found and found != _ITEM:
            yield found


def _items(node: Expression, known: Locals) -> Sequence[Expression]:
    *_, source = known.chain(node)
    return source.operands if isinstance(source, Operation) and source.operator in ("list", "tuple") else ()


class _Meter:
    def __init__(self, known: Locals, wanted: str) -> None:
        self._known, self._wanted = known, wanted
        self._seen: dict[Expression, Measure] = {}

    def measure(self, node: Expression, depth: int) -> Measure:
        if node not in self._seen:
            self._seen[node] = self._measure(node, depth + 1) if depth < _DEEPEST else ""
        return self._seen[node]

    def _measure(self, node: Expression, depth: int) -> Measure:
        if isinstance(node, Literal):
            return node.value if isinstance(node.value, int | float) else ""
        if isinstance(node, Name | Attribute):
            source = self._known.source(node)
            found = self.measure(source, depth) if source else ""
            named = _BY_MEMBER.get(last_name(node)) or _by_name(last_name(node))
            return found if found and isinstance(found, str) else named or found
        if isinstance(node, Call):
            name = last_name(node)
            if name in _KEEP_UNIT or name.startswith("c_"):
                return _common([self.measure(argument.value, depth) for argument in node.arguments])
            is_method = isinstance(node.function, Attribute)
            return _BY_MEMBER.get(name) or (is_method and _BY_MEMBER.get(f"{name}()")) or _by_name(name)
        if isinstance(node, Comprehension):
            return self.measure(node.element, depth)
        return self._operation(node, depth) if isinstance(node, Operation) else ""

    def _operation(self, node: Operation, depth: int) -> Measure:
        symbol, parts = node.operator, [self.measure(operand, depth) for operand in node.operands]
        if symbol in ("[]", "each") and parts:
            return parts[0] if isinstance(parts[0], str) else ""
        if symbol in ("+", "-", "list", "tuple"):
            return _common(parts)
        if symbol == "if" and len(parts) == 3:
            return parts[0] if parts[0] == parts[2] else ""
        if symbol == "*" and parts:
            is_repeated = isinstance(node.operands[0], Operation) and node.operands[0].operator in ("list", "tuple")
            return parts[0] if is_repeated else reduce(self._times, parts)
        return reduce(_over, parts) if symbol in ("/", "//") and parts else ""

    def _times(self, one: Measure, other: Measure) -> Measure:
        if not isinstance(one, str):
            one, other = other, one
        if not isinstance(one, str):
            return ""
        if {one, other} & {_ITEM, "bytes"}:
            return "bytes"
        if isinstance(other, str):
            return one if one == other == "elements" else ""
        # Where pairs are wanted, doubling shows the habit of counting their halves.
        if self._wanted == "pairs" and other == 2:
            return "elements"
        return _TIMES.get((one, other)) or (one if other == 1 else "")


def _over(one: Measure, other: Measure) -> Measure:
    if other == _ITEM:
        return "elements"
    return _OVER.get((one, int(other)), "") if isinstance(one, str) and other in (2, 1000) else ""


def _common(parts: Sequence[Measure]) -> str:
    units = {part for part in parts if isinstance(part, str) and part}
    return units.pop() if len(units) == 1 else ""


def _by_name(name: str) -> str:
    spelt = spelling(name)
    if _ITEM_WORDS.intersection(spelt) and (len(spelt) == 1 or {"size", "bytes"}.intersection(spelt)):
        return _ITEM if len(spelt) > 1 or spelt[0].endswith("size") else ""
    if "per" in spelt:
        return ""
    if len(spelt) > 1 and spelt[-1] == "s":
        return "seconds"
    return _common([_BY_WORD.get(word, "") for word in spelt])
