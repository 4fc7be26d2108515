"""A change to one use that keeps what it meant."""

from msgspec import Struct

from pincheck.model.span import Edit


class Port(Struct, frozen=True):
    edits: tuple[Edit, ...]
    advice: str
    """The same, in words."""
