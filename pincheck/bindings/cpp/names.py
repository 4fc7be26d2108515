"""C++ names and types, as text."""

import re
from functools import lru_cache

from msgspec import Struct

from pincheck.bindings.brackets import closing, split

_QUALIFIER = re.compile(r"\b(?:const|volatile|typename|template|struct|class|enum|union)\b|/\*[?#]\w*\*/")
_SEGMENT = re.compile(r"\s*(?:::)?\s*(operator\b.*|~?\w+(?: \w+)*)\s*", re.S)


class Segment(Struct, frozen=True):
    name: str
    arguments: tuple[str, ...] | None = None
    """The template arguments, if there are angle brackets."""


@lru_cache(maxsize=8192)
def split_name(text: str) -> tuple[Segment, ...]:
    """`const a::B<int>&` gives `a` and `B<int>`. Text that is not a name gives nothing."""
    text = _QUALIFIER.sub(" ", text)
    if "operator" not in text:
        text = text.rstrip("&* \t\n")
    segments, position = [], 0
    while position < len(text):
        found = _SEGMENT.match(text, position)
        if not found:
            return ()
        position, arguments = found.end(), None
        if text[position : position + 1] == "<":
            if (end := closing(text, position)) < 0:
                return ()
            arguments = tuple(item.strip() for item in split(text[position + 1 : end - 1]))
            position = end
        segments.append(Segment(found[1].replace(" ", ""), arguments))
    return tuple(segments)


def last_segment(text: str) -> Segment:
    return (split_name(text) or (Segment(""),))[-1]
