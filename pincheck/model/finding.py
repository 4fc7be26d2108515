"""One fault, as people and code hosts read it."""

from typing import Literal

from msgspec import Struct

from pincheck.model.span import Edit, Span

Severity = Literal["error", "warning", "note"]


class Label(Struct, frozen=True, array_like=True):
    """Text under a part of the source line."""

    span: Span
    text: str


class Finding(Struct, frozen=True):
    code: str
    severity: Severity
    span: Span
    """Starts on the call's first line."""
    message: str
    """Equal for all findings with one cause, so it holds no path or line of the caller."""
    package: str = ""
    symbol: str = ""
    labels: tuple[Label, ...] = ()
    notes: tuple[tuple[str, str], ...] = ()
    """Rows under the excerpt, such as `("was", "put(src, dst)  032dfe9")`."""
    edits: tuple[Edit, ...] = ()
    """Together, a faithful port. Empty if there is none."""
    scope: str = ""
    """The enclosing function or class, dotted."""
    excerpt: tuple[str, ...] = ()
    """The source lines from `span.line` to `span.end_line`."""
