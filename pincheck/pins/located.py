"""Text that remembers where each part of it is written, through slicing, joining and variables."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from pincheck.model.span import Span

UNKNOWN = "\ufffe"
"""Stands for text that only running the file would tell."""
LONGEST = 1 << 20
"""Variables can double a text on every line, so a longer result counts as unknown."""

_LINE_END = re.compile(r"\r\n|\r|\n")
_PLAIN_RUN = re.compile(r"[^\s\"'\\]+")
_LOOK_AHEAD = 400


class Document:
    """One decoded file."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(end.end() for end in _LINE_END.finditer(self.text))]

    def span(self, start: int, end: int) -> Span:
        starts = self.line_starts
        first, last = bisect_right(starts, start), bisect_right(starts, end)
        return Span(self.path, first, start - starts[first - 1] + 1, last, end - starts[last - 1] + 1)

    def slice(self, start: int = 0, end: int | None = None) -> str:
        return _located(self.text[start:end], [(0, self, start)])

    def lines(self) -> Iterator[str]:
        starts = self.line_starts
        for start, end in zip(starts, [*starts[1:], len(self.text)], strict=True):
            yield self.slice(start, start + len(self.text[start:end].rstrip("\r\n")))

    def locate(self, value: str, start: int, end: int) -> str:
        """Place a value that a parser decoded from this part of the text, past quotes, escapes and indentation."""
        found = self.text.find(value, start, end)
        if found >= 0:
            return _located(value, [(0, self, found)])
        pieces: list[_Piece] = [(0, self, start)]
        for run in _PLAIN_RUN.finditer(value):
            found = self.text.find(run[0], start, min(end, start + len(run[0]) + _LOOK_AHEAD))
            if found >= 0:
                if found - run.start() != pieces[-1][2] - pieces[-1][0]:
                    pieces.append((run.start(), self, found))
                start = found + len(run[0])
        return _located(value, pieces)


_Piece = tuple[int, Document | None, int]
"""From this index of a text on, it is written in this document at this offset."""


class _Located(str):
    pieces: list[_Piece]


def _located(text: str, pieces: list[_Piece]) -> str:
    located = _Located(text)
    located.pieces = pieces
    return located


def cut(text: str, start: int, end: int | None = None) -> str:
    if not isinstance(text, _Located):
        return text[start:end]
    start, end, _ = slice(start, end).indices(len(text))
    first = bisect_right(text.pieces, start, key=lambda piece: piece[0]) - 1
    last = bisect_right(text.pieces, end - 1, key=lambda piece: piece[0])
    at, document, offset = text.pieces[first]
    rest = [(index - start, source, place) for index, source, place in text.pieces[first + 1 : last]]
    return _located(text[start:end], [(0, document, offset + start - at), *rest])


def group(match: re.Match[str], name: int | str = 0) -> str:
    """A group of a match, still located. Empty if it took no part."""
    return cut(match.string, *match.span(name)) if match.start(name) >= 0 else ""


def strip(text: str, characters: str | None = None) -> str:
    return cut(text, len(text) - len(text.lstrip(characters)), len(text.rstrip(characters)))


def join(parts: Iterable[str]) -> str:
    texts: list[str] = []
    pieces: list[_Piece] = []
    length = 0
    for part in filter(None, parts):
        own: list[_Piece] = part.pieces if isinstance(part, _Located) else [(0, None, 0)]
        pieces += [(length + at, document, offset) for at, document, offset in own]
        texts.append(part)
        length += len(part)
        if length > LONGEST:
            return UNKNOWN
    return _located("".join(texts), pieces) if texts else ""


def split(pattern: str, text: str) -> list[str]:
    edges = [0, *(edge for match in re.finditer(pattern, text) for edge in match.span()), len(text)]
    return [cut(text, start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]


def substitute(pattern: str, replace: Callable[[re.Match[str]], str], text: str) -> str:
    parts = []
    done = 0
    for match in re.finditer(pattern, text):
        parts += [cut(text, done, match.start()), replace(match)]
        done = match.end()
    return join([*parts, cut(text, done)]) if parts else text


def span_of(text: str) -> Span | None:
    """Where the text is written. For one put together from several places, where its longest part is."""
    if not isinstance(text, _Located):
        return None
    ends = [*(piece[0] for piece in text.pieces[1:]), len(text)]
    runs: list[tuple[Document, int, int]] = []
    for (at, document, offset), end in zip(text.pieces, ends, strict=True):
        if runs and runs[-1][0] is document and runs[-1][2] == offset:
            runs[-1] = (runs[-1][0], runs[-1][1], offset + end - at)
        elif document:
            runs.append((document, offset, offset + end - at))
    if not runs:
        return None
    document, start, end = max(runs, key=lambda run: run[2] - run[1])
    return document.span(start, end)
