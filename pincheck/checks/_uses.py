"""What the checks of uses share."""

import re
from collections.abc import Callable, Iterable

from msgspec import Struct

from pincheck.api.provider import Provider
from pincheck.flow.trace import Place
from pincheck.model.finding import Finding, Label, Severity
from pincheck.model.span import Edit
from pincheck.python.nodes import Node
from pincheck.uses.use import Use

Notes = Iterable[tuple[str, str]]


class Objection(Struct, frozen=True):
    """Why a use would raise. Its costly parts wait until it is about to be reported."""

    exception: str
    finding: Callable[[], Finding]
    doubt: str = ""
    """Why it counts only if the use was sound at another revision."""
    opaque: frozenset[str] = frozenset()
    """The decorators that were presumed to change nothing."""
    excuse: Callable[[], str] = str
    """Why it does not count after all."""
    is_stubbed: bool = False
    """Whether it rests on a stub, which may be out of date."""
    suspicion: Callable[[], str] = str
    """A doubt that takes a search to find."""
    is_weak: Callable[[bool], bool] = lambda _: False
    """Whether a stub alone cannot show it, given whether the use was sound at another revision."""


def found(
    use: Use,
    code: str,
    severity: Severity,
    message: str,
    labels: Iterable[tuple[Node, str]] = (),
    notes: Notes = (),
    edits: Iterable[Edit] = (),
) -> Finding:
    file = use.frame.file
    return Finding(
        code,
        severity,
        use.span,
        message,
        use.package,
        use.symbol,
        tuple(Label(file.span(node.start, node.end), text) for node, text in labels),
        tuple(notes),
        tuple(edits),
        use.scope,
        file.lines(use.node.start, use.node.end),
    )


def grafted(provider: Provider, symbol: str) -> str:
    """Why a method of a compiled class is in doubt, if the package's Python code adds or replaces it."""
    *_, cls, name = map(re.escape, ("", *symbol.split(".")))
    pattern = rf"\b{cls}\.{name} *=[^=]|^@[\w.]+\({cls}\)\nclass .*\n(?:[ \t#].*\n|\n)*? +def {name}\("
    return f"{provider.package} sets it from Python" if provider.first_match(name, pattern) else ""


def taking(keyword: str, function: str = r"\w+") -> str:
    """A pattern for a `def` whose parameters hold the word."""
    return rf"def {function}\((?:[^()]|\([^()]*\))*\b{keyword}\b"


def called(place: Place) -> str:
    """A constructor goes by the name of its class."""
    return place.callee.symbol.removesuffix(".__init__").removesuffix(".__new__").rpartition(".")[2]


def signature_note(title: str, place: Place | None) -> list[tuple[str, str]]:
    if place is None:
        return []
    signature = place.visible
    where = f"  {signature.span}" if signature.span and title == "now" else ""
    return [(title, signature.render(called(place)) + where)]


def listed(names: Iterable[str]) -> str:
    *first, last = (f"`{name}`" for name in names)
    return f"{', '.join(first)} and {last}" if first else last
