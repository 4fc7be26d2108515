"""Macro expansion. Every line keeps its number."""

import re
from collections.abc import Iterable, Mapping

from msgspec import Struct

from pincheck.bindings.brackets import STRING, closing, split
from pincheck.bindings.cpp.conditions import INCLUSION

MOST_NESTED = 40
# How many characters the macros of a file may add: a base, and so many for each of its own.
EXPANSION_BASE, EXPANSION_RATE = 200_000, 20

_DEFINITION = re.compile(r"(\w+)(?:\(([^)]*)\))?(.*)", re.S)
_WORD = re.compile(STRING + r"|\w+")
_CALL = re.compile(r"\s*\(")
_USE = re.compile(STRING + r"|(?P<before>##\s*|#\s*)?(?P<word>\w+)(?=(?P<after>\s*##)?)")
_PASTE = re.compile(f"({STRING})" + r"|\s*##\s*")


class Macro(Struct, frozen=True):
    parameters: tuple[str, ...] | None
    """None for an object-like macro."""
    body: str


def parse_macro(definition: str) -> tuple[str, Macro]:
    found = _DEFINITION.match(definition)
    if not found:
        return "", Macro(None, "")
    parameters = None if found[2] is None else tuple(name.strip() for name in split(found[2]))
    return found[1], Macro(parameters, found[3].strip())


def defined_macros(pieces: Iterable[tuple[str, str]]) -> dict[str, Macro]:
    """Where arms of an `#if` disagree, the longest body: it binds the most."""
    parsed = [parse_macro(rest) for directive, rest in pieces if directive == "define"]
    return dict(sorted(parsed, key=lambda pair: len(pair[1].body)))


def expand_file(pieces: list[tuple[str, str]], outer: Mapping[str, Macro], fixed: Mapping[str, Macro]) -> str:
    """The code of a file. It may redefine the `outer` macros, but not the `fixed` ones."""
    expander = _Expander({**outer, **fixed}, EXPANSION_BASE + EXPANSION_RATE * sum(len(text) for _, text in pieces))
    done: list[str] = []
    pending: list[str] = []
    own: dict[str, Macro] = {}
    for directive, rest in pieces:
        if directive in ("", "include"):
            pending.append(INCLUSION if directive else rest)
        elif directive in ("define", "undef"):
            name, macro = parse_macro(rest)
            if name in fixed:
                continue
            done.append(expander.expand("".join(pending)))
            pending.clear()
            if directive == "undef":
                own.pop(name, None)
                expander.macros.pop(name, None)
            elif name not in own or len(macro.body) > len(own[name].body):
                own[name] = expander.macros[name] = macro
    return "".join(done) + expander.expand("".join(pending))


class _Expander:
    def __init__(self, macros: dict[str, Macro], budget: int) -> None:
        self.macros, self.budget = macros, budget

    def expand(self, text: str, active: frozenset[str] = frozenset(), depth: int = 0) -> str:
        """A use past the limits stays as it is written, like that of an unknown macro."""
        if not text or text.isspace():
            return text
        done, position = [], 0
        for word in _WORD.finditer(text):
            name = word[0]
            if name not in self.macros or word.start() < position or name in active:
                continue
            if depth > MOST_NESTED or self.budget < 0:
                break
            macro, end = self.macros[name], word.end()
            if macro.parameters is None and (target := self.macros.get(macro.body)) and target.parameters:
                macro = target
            body = macro.body
            if macro.parameters is not None:
                call = _CALL.match(text, end)
                if not call:
                    continue
                if (end := closing(text, call.end() - 1)) < 0:
                    break
                body = self._substitute(macro, split(text[call.end() : end - 1], "(", ")"), active, depth)
            self.budget -= len(body) + 20
            body = self.expand(body, active | {name}, depth + 1)
            lines = text.count("\n", word.start(), end)
            if body.count("\n") > lines:
                body = body.replace("\n", " ")
            done += [text[position : word.start()], body, "\n" * (lines - body.count("\n"))]
            position = end
        return "".join(done) + text[position:]

    def _substitute(self, macro: Macro, arguments: list[str], active: frozenset[str], depth: int) -> str:
        values = {}
        for index, name in enumerate(macro.parameters or ()):
            if name.endswith("..."):
                values[name[:-3].strip() or "__VA_ARGS__"] = ",".join(arguments[index:]).strip()
            else:
                values[name] = "".join(arguments[index : index + 1]).strip()
        rest = values.get("__VA_ARGS__")
        body = re.sub(r",\s*##\s*(?=__VA_ARGS__)|__VA_OPT__\s*\(\s*,\s*\)", "," if rest else "", macro.body)

        def replace(use: re.Match[str]) -> str:
            value = values.get(use["word"])
            if value is None or self.budget < 0:
                return use[0]
            before = (use["before"] or "").strip()
            if before == "#":
                return '"' + re.sub(r'(["\\])', r"\\\1", " ".join(value.split())) + '"'
            value = before + value if before or use["after"] else self.expand(value, active, depth + 1)
            self.budget -= len(value)
            return value

        return _PASTE.sub(lambda found: found[1] or "", _USE.sub(replace, body))
