"""What a callable takes, whatever language defines it."""

from enum import IntEnum

from msgspec import Struct

from pincheck.model.span import Span


class Kind(IntEnum):
    POSITIONAL_ONLY = 0
    EITHER = 1
    VAR_POSITIONAL = 2
    KEYWORD_ONLY = 3
    VAR_KEYWORD = 4


STARRED = frozenset({Kind.VAR_POSITIONAL, Kind.VAR_KEYWORD})


class Parameter(Struct, frozen=True, array_like=True):
    name: str | None
    """The name that Python sees, without stars. None if it has none, and then it is positional-only."""
    kind: Kind = Kind.EITHER
    default: str | None = None
    """A Python literal where the source allows, else the source's text, or `...`. None if it is required."""
    hint: str = ""
    """Its name in compiled source. That is evidence of its meaning, and never a keyword."""
    type: str = ""
    """Its type, as the source writes it."""

    @property
    def label(self) -> str:
        return self.name or self.hint

    @property
    def starred_name(self) -> str | None:
        stars = {Kind.VAR_POSITIONAL: "*", Kind.VAR_KEYWORD: "**"}.get(self.kind, "")
        return None if self.name is None else stars + self.name


class Signature(Struct, frozen=True, array_like=True):
    parameters: tuple[Parameter, ...]
    """Without `self` or `cls`. A required parameter may follow an optional one."""
    returns: str = ""
    """The absolute dotted name of the class that a compiled function returns, where that is known."""
    span: Span | None = None

    def render(self, name: str) -> str:
        parts: list[str] = []
        previous = Kind.EITHER
        for parameter in self.parameters:
            if previous == Kind.POSITIONAL_ONLY != parameter.kind:
                parts.append("/")
            if parameter.kind == Kind.KEYWORD_ONLY and previous < Kind.VAR_POSITIONAL:
                parts.append("*")
            default = "" if parameter.default is None else f"={parameter.default}"
            parts.append((parameter.starred_name or parameter.hint or "_") + default)
            previous = parameter.kind
        if previous == Kind.POSITIONAL_ONLY:
            parts.append("/")
        return f"{name}({', '.join(parts)})"
