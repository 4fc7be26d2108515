"""How a report is shown, and text that is safe to show."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

_COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36", "good": "1;32", "frame": "1;34", "bold": "1"}


class View(Struct, frozen=True):
    verbose: bool = False
    colour: bool = False
    width: int = 0
    """The terminal's columns. 0 never wraps, which keeps lines whole for `grep`."""

    def paint(self, text: str, role: str) -> str:
        return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if self.colour and text else text

    def wrap(self, text: str, first: int, rest: int) -> list[str]:
        """Lines of `text`, to stand after `first` columns on the first line and `rest` on the others."""
        text = printable(text)
        if not self.width or first + len(text) <= self.width:
            return [text]
        import textwrap

        lines = textwrap.wrap(
            text,
            max(self.width, first + 20),
            initial_indent=" " * first,
            subsequent_indent=" " * rest,
            break_long_words=False,
            break_on_hyphens=False,
        )
        return [line.lstrip() for line in lines] or [""]

    def hang(self, head: str, text: str, role: str = "", indent: int | None = None) -> list[str]:
        """`head`, then `text` wrapped beside it."""
        indent = len(head) if indent is None else indent
        first, *rest = self.wrap(text, len(head), indent)
        return [(self.paint(head, role) if role else head) + first, *(" " * indent + line for line in rest)]


def printable(text: str) -> str:
    """With control characters written out, so that a name cannot start a line or steer a terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def page(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
