"""Places in files, and changes to them."""

from msgspec import Struct


class Span(Struct, frozen=True, order=True, array_like=True):
    """Lines and columns start at 1 and count characters of the decoded text. The end is exclusive.

    The path is relative to the tree's root, with `/`.
    """

    path: str
    line: int = 1
    column: int = 1
    end_line: int = 0
    end_column: int = 0

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class Edit(Struct, frozen=True, array_like=True):
    span: Span
    text: str
