"""Expansion of `macro_rules!`, and of the two library macros that commonly wrap bindings."""

from collections.abc import Iterator
from itertools import pairwise

from pincheck.bindings.rust.tokens import Token, Tokens, flatten, name_in, separated

MOST_STEPS = 2_000_000

# What each metavariable matched. A repetition holds the bindings of each of its rounds.
Bindings = dict[str, "Tokens | _Rounds"]

_SINGLE = ("ident", "tt", "lifetime", "block", "literal")
_REPEATS = ("*", "+", "?")


class _Rounds:
    def __init__(self, rounds: list[Bindings]) -> None:
        self.rounds = rounds


class _ExhaustedError(Exception):
    pass


class Expander:
    """One budget covers all the uses in a crate, so that macros which multiply cannot stall a run."""

    def __init__(self) -> None:
        self._steps = 0

    def expand(self, rules: Tokens, given: Tokens) -> Tokens | None:
        """None if no rule is seen to match."""
        try:
            for rule in separated(rules, ";"):
                bindings: Bindings = {}
                if len(rule) >= 3 and self._match(rule[-3].inside or (), given, 0, bindings) == len(given):
                    return list(self._transcribe(rule[-1].inside or (), bindings))
        except (_ExhaustedError, RecursionError):
            pass
        return None

    def _spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            raise _ExhaustedError

    def _match(self, pattern: Tokens, given: Tokens, at: int, bindings: Bindings) -> int | None:
        """The position after the match. Like the compiler, it never goes back on a repetition."""
        index = 0
        while index < len(pattern):
            self._spend()
            token, following = pattern[index], pattern[index + 1 : index + 4]
            end: int | None = at + 1
            if repetition := _repetition(pattern, index):
                group, separator, count, index = repetition
                end = self._repeat(group, separator, count, given, at, bindings)
            elif token.text == "$" and len(following) == 3 and following[1].text == ":":
                end = _fragment_end(following[2].text, given, at)
                bindings[following[0].text] = given[at:end]
                index += 4
            else:
                if at == len(given) or given[at].text != token.text:
                    return None
                inside = given[at].inside or ()
                if token.inside is not None and self._match(token.inside, inside, 0, bindings) != len(inside):
                    return None
                index += 1
            if end is None:
                return None
            at = end
        return at

    def _repeat(
        self, group: Tokens, separator: Token | None, count: str, given: Tokens, at: int, bindings: Bindings
    ) -> int | None:
        rounds: list[Bindings] = []
        while at < len(given) and not (rounds and count == "?"):
            if rounds and separator and given[at].text != separator.text:
                break
            inner: Bindings = {}
            end = self._match(group, given, at + bool(rounds and separator), inner)
            if end is None or end == at:
                break
            rounds.append(inner)
            at = end
        bindings |= dict.fromkeys(_variables(group), _Rounds(rounds))
        return None if count == "+" and not rounds else at

    def _transcribe(self, body: Tokens, bindings: Bindings) -> Iterator[Token]:
        index = 0
        while index < len(body):
            self._spend()
            token = body[index]
            name = body[index + 1].text if token.text == "$" and index + 1 < len(body) else ""
            bound = bindings.get(name)
            if repetition := _repetition(body, index):
                group, separator, _, index = repetition
                repeated = {n: value for n in _variables(group) if isinstance(value := bindings.get(n), _Rounds)}
                for number in range(min((len(value.rounds) for value in repeated.values()), default=0)):
                    yield from [separator] if separator and number else ()
                    own = {n: value.rounds[number].get(n, ()) for n, value in repeated.items()}
                    yield from self._transcribe(group, bindings | own)
            elif bound is not None and not isinstance(bound, _Rounds):
                self._spend(sum(1 for _ in flatten(bound)))
                yield from bound
                index += 2
            else:
                if token.inside is not None:
                    yield Token(token.text, token.place, tuple(self._transcribe(token.inside, bindings)))
                elif name != "crate":
                    yield token
                index += 1


def expand_known(name: str, given: Tokens) -> Tokens | None:
    if name == "cfg_if":
        arms = [token.inside or () for token in given if token.text == "{"]
        return [token for arm in arms for token in (*arm, Token(";", given[0].place))]
    return _pasted(given) if name == "paste" else None


def _pasted(tokens: Tokens) -> Tokens:
    def paste(token: Token) -> Token:
        inside = token.inside
        if inside is None:
            return token
        is_paste = token.text == "[" and len(inside) > 2 and (inside[0].text, inside[-1].text) == ("<", ">")
        # A change of case is left as it is, which fails to parse and so counts as not understood.
        if is_paste and all(part.text != ":" for part in inside):
            return Token("".join(name_in([part]) for part in inside[1:-1]) or "_", token.place)
        return Token(token.text, token.place, tuple(map(paste, inside)))

    return list(map(paste, tokens))


def _repetition(tokens: Tokens, index: int) -> tuple[Tokens, Token | None, str, int] | None:
    """For `$(group) separator count`: those three, and the index after them."""
    if tokens[index].text != "$" or index + 2 >= len(tokens) or tokens[index + 1].text != "(":
        return None
    group, first = tokens[index + 1].inside or (), tokens[index + 2]
    if first.text in _REPEATS:
        return group, None, first.text, index + 3
    return (group, first, tokens[index + 3].text, index + 4) if index + 3 < len(tokens) else None


def _variables(group: Tokens) -> set[str]:
    texts = [token.text for token in flatten(group)]
    return {name for before, name in pairwise(texts) if before == "$" and name != "("}


def _fragment_end(kind: str, given: Tokens, at: int) -> int | None:
    first = given[at].text if at < len(given) else ""
    if kind == "vis":
        return at + (first == "pub") * (2 if at + 1 < len(given) and given[at + 1].text == "(" else 1)
    if not first or (kind == "ident" and not first.removeprefix("r#").isidentifier()):
        return None
    if kind == "literal" and first == "-":
        return min(at + 2, len(given))
    if kind in _SINGLE:
        is_literal = first[0].isdigit() or first[-1] in "\"'#" or first in ("true", "false")
        fits = {"lifetime": first[0] == "'", "block": first == "{", "literal": is_literal}.get(kind, True)
        return at + 1 if fits else None
    return _open_ended(kind, given, at)


def _open_ended(kind: str, given: Tokens, start: int) -> int | None:
    """The compiler allows only a few tokens after such a fragment, so the first of them ends it."""
    is_type, depth = kind in ("ty", "path"), 0
    for at in range(start, len(given)):
        text = given[at].text
        if kind == "item":
            if text in ("{", ";"):
                return at + 1
        elif text == "<" and (is_type or depth or (at and given[at - 1].text == "::")):
            depth += 1
        elif depth:
            depth -= text == ">"
        elif text in (",", ";", "=>") or (is_type and text in ("=", "|", ":", ">", "{", "as", "where")):
            return at if at > start else None
        elif is_type and text == "[" and at > start and given[at - 1].text[0].isalpha():
            return at
    return None if kind == "item" else len(given)
