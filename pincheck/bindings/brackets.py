"""Lists in brackets, for text that no grammar can parse: macro arguments, attributes and type names."""

import re

STRING = r'"(?:[^"\\\n]|\\.)*"' + r"|'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
_MARK = re.compile(STRING + r"|->|[][(){}<>,]")


def closing(text: str, start: int) -> int:
    """The index after the bracket that closes the one at `start`, or -1."""
    opener = text[start]
    closer = {"(": ")", "[": "]", "{": "}", "<": ">"}[opener]
    depth = 0
    for mark in _MARK.finditer(text, start):
        depth += (mark[0] == opener) - (mark[0] == closer)
        if not depth:
            return mark.end()
    return -1


def split(text: str, openers: str = "([{<", closers: str = ")]}>") -> list[str]:
    """The items between the outermost commas, as they are written. Blank text has none."""
    items, depth, start = [], 0, 0
    for mark in _MARK.finditer(text):
        if mark[0] == "," and depth <= 0:
            items.append(text[start : mark.start()])
            start = mark.end()
        elif len(mark[0]) == 1:
            depth += (mark[0] in openers) - (mark[0] in closers)
    return [*items, text[start:]] if text.strip() else []
