"""Applies edits to a file's bytes, and leaves every other byte as it is."""

import codecs
import json
import re
from collections.abc import Iterable
from itertools import accumulate, pairwise

from pincheck.model.span import Edit, Span
from pincheck.model.text import encoding_of
from pincheck.python.file import source_encoding

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_CELL_LINE = re.compile(r'(\s*(?:"source"\s*:\s*\[?\s*)?")((?:[^"\\]|\\[^n])*)(?:\\n)?"\s*\]?,?\s*')
_CELL_LETTER = re.compile(r"\\u[dD][89abAB]..\\u....|\\u....|\\.|.")
_Change = tuple[int, int, str]


class Text:
    def __init__(self, path: str, data: bytes) -> None:
        self._path = path
        self._mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        try:
            self._encoding = _MARKS.get(self._mark) or (source_encoding if path.endswith(".py") else encoding_of)(data)
            self._text = data[len(self._mark) :].decode(self._encoding, "surrogateescape")
            self._is_exact = self._encoded(self._text) == data
        except (SyntaxError, UnicodeError):
            self._text, self._is_exact = "", False
        self._lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|\Z)", self._text)
        self._starts = [0, *accumulate(map(len, self._lines))]
        self._changes: list[_Change] = []

    def at(self, span: Span) -> str:
        found = self._range(span)
        return self._text[slice(*found)] if found else ""

    def add(self, edits: Iterable[Edit]) -> bool:
        """All of them, or none if one has no place in the file or meets an edit that is already here."""
        changes = [self._change(edit) for edit in edits]
        new = sorted(filter(None, changes))
        meets = (one[0] <= other[1] and other[0] <= one[1] for one in new for other in self._changes)
        if len(new) < len(changes) or any(meets) or any(one[1] > other[0] for one, other in pairwise(new)):
            return False
        self._changes += new
        return True

    def edited(self) -> bytes:
        """Once some edits have been added."""
        pieces, at = [], 0
        for start, end, text in sorted(self._changes):
            pieces += [self._text[at:start], text]
            at = end
        return self._encoded("".join(pieces) + self._text[at:])

    def _encoded(self, text: str) -> bytes:
        return self._mark + text.encode(self._encoding, "surrogateescape")

    def _change(self, edit: Edit) -> _Change | None:
        if (found := self._range(edit.span)) is None:
            return None
        if self._path.endswith(".ipynb"):
            is_one_line = edit.span.line == edit.span.end_line and "\n" not in edit.text
            return (*found, json.dumps(edit.text, ensure_ascii=False)[1:-1]) if is_one_line else None
        ends = (line[len(line.rstrip("\r\n")) :] for line in (self._lines[edit.span.line - 1], self._lines[0]))
        text = edit.text.replace("\n", next(filter(None, ends), "\n"))
        is_encodable = text.encode(self._encoding, "replace").decode(self._encoding) == text
        return (*found, text) if is_encodable else None

    def _range(self, span: Span) -> tuple[int, int] | None:
        start, end = self._offset(span.line, span.column), self._offset(span.end_line, span.end_column)
        return None if start is None or end is None or not self._is_exact else (start, end)

    def _offset(self, line: int, column: int) -> int | None:
        if not 0 < line <= len(self._lines) or not 0 < column <= len(self._lines[line - 1]) + 1:
            return None
        if not self._path.endswith(".ipynb"):
            return self._starts[line - 1] + column - 1
        if (cell := _CELL_LINE.fullmatch(self._lines[line - 1])) is None:
            return None
        return self._starts[line - 1] + cell.end(1) + sum(map(len, _CELL_LETTER.findall(cell[2])[: column - 1]))
