"""Finds the extent of each outermost function without parsing it, since most are never looked into."""

import re

STRING = (
    rb'"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*(?:"""|\Z)|"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
    rb"|'''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*(?:'''|\Z)|'[^'\\\n]*(?:\\.[^'\\\n]*)*'"
)
_NEXT_LINE = rb"\n(?: *(?:#[^\n]*)?\n)*(?:\1 +(?=\S)| *(?=[)\]}]))"
_FUNCTION = re.compile(
    rb"%s|#[^\n]*|\n( *)(?:async +)?def +\w+\(((?:[^\n'\"#\\]+|%s|%s|#[^\n]*|\\.|['\"])*)" % (STRING, _NEXT_LINE, STRING),
    re.DOTALL,
)
_END = b"\n):0"


def folded(data: bytes) -> bytes:
    """The same length of text, with each function's parameters and body made into a comment.

    Indentation decides where a function ends. A line that is dedented inside brackets fools that, but then leaves a
    bracket that closes nothing, so the result does not parse.
    """
    if b"\t" in data or b"\f" in data:
        return data
    text = bytearray(data)
    for match in _FUNCTION.finditer(data):
        start, end = match.span(2)
        if end - start > len(_END):
            text[start:end] = _END.rjust(end - start, b"#")
    return bytes(text)
