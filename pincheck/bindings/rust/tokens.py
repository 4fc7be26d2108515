"""Token trees, for the insides of attributes and macros, which the grammar leaves unparsed."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from pincheck.bindings.literals import string_value

MOST_NESTED = 100

Place = tuple[str, int]
"""A path and a line."""

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_LEXEME = re.compile(
    r"(?P<skipped>\s+|//[^\n]*|/\*.*?(?:\*/|\Z))"
    r'|[bc]?r(?P<fence>#{0,255})".*?(?:"(?P=fence)|\Z)|[bc]?"(?:[^"\\]|\\.)*"?'
    r"|b?'(?:[^'\\]|\\.[^'\n]{0,8})'|'\w+|\d\w*\.\d\w*(?:(?<=[eE])[-+]\d\w*)?|\d+[eE][-+]\d\w*|(?:r#)?\w+"
    r"|::|->|=>|\.\.[.=]?|&&|\|\||[-+*/%^!=|&]=|.",
    re.S,
)


class Token(Struct, frozen=True):
    text: str
    """For a group, its opening bracket."""
    place: Place
    inside: tuple["Token", ...] | None = None
    is_joined: bool = False
    """Whether it touches the token before it, as the halves of `<<` do."""


Tokens = Sequence[Token]


def tokenize(text: str, places: Sequence[Place], row: int) -> Tokens:
    """`places` has the origin of each row, and the text starts on `row`. Unbalanced text gives nothing."""
    levels: list[list[Token]] = [[]]
    previous = ""
    for found in _LEXEME.finditer(text):
        lexeme, place = found[0], places[min(row, len(places) - 1)]
        if lexeme in (")", "]", "}"):
            inside = levels.pop()
            if not levels or _CLOSERS[levels[-1][-1].text] != lexeme:
                return ()
            levels[-1][-1] = Token(levels[-1][-1].text, levels[-1][-1].place, tuple(inside))
        elif lexeme.startswith("///"):
            # To a macro, a doc comment is an attribute.
            words = tuple(Token(word, place) for word in ("doc", "=", '""'))
            levels[-1] += [Token("#", place), Token("[", place, words)]
        elif not found["skipped"]:
            is_joined = previous in ("<", ">") and lexeme in (previous, "=")
            levels[-1].append(Token(lexeme, place, None, is_joined))
            if lexeme in _CLOSERS:
                levels.append([])
            if len(levels) > MOST_NESTED:
                return ()
        row, previous = row + lexeme.count("\n"), lexeme
    return levels[0] if len(levels) == 1 else ()


def flatten(tokens: Tokens) -> Iterator[Token]:
    """With brackets as tokens of their own."""
    stack = list(reversed(tokens))
    while stack:
        token = stack.pop()
        yield token
        if token.inside is not None:
            stack += [Token(_CLOSERS[token.text], token.place), *reversed(token.inside)]


def render(tokens: Tokens) -> tuple[str, list[Place]]:
    """Source text, and the origin of each of its rows."""
    pieces: list[str] = []
    places: list[Place] = []
    for token in flatten(tokens):
        if not places or (token.place != places[-1] and not token.is_joined):
            pieces.append("\n" if places else "")
            places.append(token.place)
        pieces.append(token.text if token.is_joined else " " + token.text)
        places += [token.place] * token.text.count("\n")
    return "".join(pieces), places


def spelled(tokens: Tokens) -> str:
    """On one line, with a space only between words."""
    pieces = [""]
    for token in flatten(tokens):
        pieces.append(" " * (pieces[-1][-1:].isalnum() and token.text[0].isalnum()) + token.text)
    return "".join(pieces)


def separated(tokens: Tokens, separator: str = ",") -> list[Tokens]:
    items: list[list[Token]] = [[]]
    for token in tokens:
        if token.text == separator:
            items.append([])
        else:
            items[-1].append(token)
    return [item for item in items if item]


def string_in(text: str) -> str | None:
    raw = re.fullmatch(r'r(#*)"(.*)"\1', text, re.S)
    return raw[2] if raw else string_value(text)


def name_in(tokens: Tokens | None) -> str:
    """A name that is written either bare or as a string."""
    text = spelled(tokens or ())
    return string_in(text) or text.removeprefix("r#")
