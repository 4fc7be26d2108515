"""dependency-broken: one pinned package uses another in a way that its pin does not allow.

The metadata of both may allow the pair, so resolvers pass it. The use runs when a module that the project imports is
loaded, or it lies on a call path from the project's code. The finding shows that path.

Hold one package back or move the other on: the finding names the nearest releases that fit. It stands on the line of
the pin that moved. Pins that did not move are checked against each other only with `--deep`.
"""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from pincheck.model.finding import Finding
from pincheck.model.pin import Pin
from pincheck.model.span import Span

CODE = "dependency-broken"
_LONGEST_TEXT = 80


class Link(Struct, frozen=True, array_like=True):
    """An import or a call on the way to a use."""

    span: Span
    text: str


def unreached(cause: Finding, caller: Pin, callee: Pin) -> Finding:
    """`cause` is what the check of the use found, in the caller's file."""
    pair = f"{caller.package} {caller.label} does not work with {callee.package} {callee.label}"
    return replace(cause, code=CODE, message=f"{pair}: {cause.message}", package=callee.package, edits=())


def check(broken: Finding, moved: Pin, chain: Sequence[Link], ways_out: Sequence[str]) -> Finding:
    """`broken` is as `unreached` gives it. A pin that no file holds leaves the finding on the project's line."""
    first, *rest = (*chain, Link(broken.span, next(iter(broken.excerpt), "")))
    notes = [_row("from", first), *(_row("via", link) for link in rest[:-1]), _row("fails", rest[-1])]
    notes += [*broken.notes, *(("or" if index else "fix", way) for index, way in enumerate(ways_out))]
    span = moved.span or first.span
    return Finding(CODE, "error", span, broken.message, moved.package, broken.symbol, notes=tuple(notes))


def _row(title: str, link: Link) -> tuple[str, str]:
    text = link.text.strip()
    return title, f"{link.span}  {text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + '...'}"
