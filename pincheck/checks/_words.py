"""What the name of an argument says about the parameter that it is meant for."""

from functools import cache

from pincheck.python.nodes import Attribute, Call, Expression, Literal, Name, Operation
from pincheck.python.origins import Locals
from pincheck.uses.words import spelling, unwrapped

ROLES = {"src": "dst", "dst": "src"}
_SYNONYMS = {"source": "src", "srcs": "src", "sources": "src"} | dict.fromkeys(
    ("dest", "destination", "destinations", "dsts", "target", "targets", "tgt"), "dst"
)


@cache
def words(name: str) -> frozenset[str]:
    return frozenset(_SYNONYMS.get(word, word) for word in spelling(name))


def names_of(node: Expression, known: Locals) -> list[frozenset[str]]:
    """The words of an argument, then those of what it was assigned from."""
    found: list[frozenset[str]] = []
    for link in known.chain(node):
        found.append(_words(link))
        inner = _subject(link)
        if inner is not None and len(found) < 6:
            found += names_of(inner, known)
            break
    return [each for each in found if each]


def _words(node: Expression) -> frozenset[str]:
    if isinstance(node, Operation) and node.operator == "[]" and isinstance(key := node.operands[1], Literal):
        return words(key.value) if isinstance(key.value, str) else frozenset()
    return (
        words(node.id) if isinstance(node, Name) else words(node.name) if isinstance(node, Attribute) else frozenset()
    )


def _subject(node: Expression) -> Expression | None:
    """What an address or a conversion is taken of, as in `x.data_ptr()`, `int(x)` and `x + offset`."""
    if inner := unwrapped(node):
        return inner
    if isinstance(node, Call):
        if isinstance(node.function, Attribute) and not node.arguments:
            return node.function.value
        return node.arguments[0].value if len(node.arguments) == 1 and isinstance(node.function, Name) else None
    return node.operands[0] if isinstance(node, Operation) and node.operator in ("+", "[]") else None


def prefers(names: list[frozenset[str]], one: str, other: str) -> str:
    """Which of two parameters an argument is named after, if either. The nearest name that tells decides."""
    first, second = words(one), words(other)
    by_role = (first ^ second) == ROLES.keys()
    for name in names:
        fits = [
            bool(own - rest) and (own - rest <= name if by_role else own <= name)
            for own, rest in ((first, second), (second, first))
        ]
        if name in (first, second):
            return one if name == first else other
        if any(fits):
            return "" if all(fits) else one if fits[0] else other
    return ""
