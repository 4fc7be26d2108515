"""The words that a name is made of."""

import re

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def spelling(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]
