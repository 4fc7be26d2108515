"""Finds the extent of each outermost function without parsing it, since most are never looked into."""

import re
from collections.abc import Iterator

_STRING = (
    rb'"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*(?:"""|\Z)|"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
    rb"|'''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*(?:'''|\Z)|'[^'\\\n]*(?:\\.[^'\\\n]*)*'"
)
_NEXT_LINE = rb"\n(?: *(?:#[^\n]*)?\n)*(?:\1 +(?=\S)| *(?=[)\]}]))"
_REST = rb"(?:[^\n'\"#\\]+|%s|%s|#[^\n]*|\\.|['\"])*" % (_NEXT_LINE, _STRING)
_END = b"\n):0"
_WIDE = "\U00010000".encode()
"""The parser's time goes by characters, and this one fills four bytes."""


def extents(data: bytes, opening: bytes) -> Iterator[tuple[int, int]]:
    """From the end of each function's `opening`, which is a pattern, to the end of its body.

    Indentation decides where a function ends. A line that is dedented inside brackets fools that, but then leaves a
    bracket that closes nothing, so text that is cut by these extents does not parse.
    """
    if b"\t" not in data and b"\f" not in data:
        for match in re.finditer(rb"(?s)%s|#[^\n]*|\n( *)%s(%s)" % (_STRING, opening, _REST), data):
            if match.lastindex:
                yield match.span(2)


def folded(data: bytes) -> bytes:
    """As many bytes, with each function's parameters and body made into a comment."""
    text = bytearray(data)
    for start, end in extents(data, rb"(?:async +)?def +\w+\("):
        if end - start > len(_END):
            text[start:end] = (_WIDE * ((end - start - len(_END) - 1) // len(_WIDE)) + _END).rjust(end - start, b"#")
    return bytes(text)
