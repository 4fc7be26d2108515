"""Comments, directives and `#if`. Every line keeps its number."""

import re
from itertools import pairwise

from pincheck.bindings.brackets import STRING

# Comments that stand for directives, so that a reader can tell that the list around them is not fixed.
CHOICE, INCLUSION = "/*?", "/*#*/"
FIRST_ARM, NEXT_ARM, LAST_ARM_END = "/*?if*/", "/*?else*/", "/*?end*/"

_LEXEME = re.compile(
    r'R"(?P<fence>[^\s()\\"]{0,16})\((?P<raw>.*?)(?:\)(?P=fence)"|\Z)'
    r'|"(?:[^"\\\n]|\\.)*"?'
    r"|'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
    r"|//(?:[^\n\\]|\\.)*|/\*.*?(?:\*/|\Z)",
    re.S,
)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:[^\n\\]|\\.)*)", re.M | re.S)
_STRING = re.compile(STRING)
_PYTHON_3 = re.compile(r"(?:PY_MAJOR_VERSION(>=3|>2|==3|<3|==2|<=2)|PY_VERSION_HEX(>=|<)0x0?3000000)")
_ALWAYS = re.compile(r"(!?)(?:defined)?(?:__cplusplus|(?:IS_)?PY3K?)")


def without_comments(text: str) -> str:
    def replace(found: re.Match[str]) -> str:
        lexeme = found[0]
        # Continuations, so that a comment does not end the directive that it is in.
        breaks = "\\\n" * lexeme.count("\n")
        if lexeme[0] == "/":
            return " " + breaks
        if found["raw"] is not None:
            return ('"..."' if re.search(r'["\\\n]', found["raw"]) else f'"{found["raw"]}"') + breaks
        return lexeme.replace("\\\n", "") + breaks

    return _LEXEME.sub(replace, text.replace("\r\n", "\n").replace("\r", "\n"))


def live_pieces(text: str) -> list[tuple[str, str]]:
    """Code as `("", text)` and directives as `(name, rest)`, in order, from text that has no comments.

    Every arm of an `#if` that might be compiled is kept, unless the arms only make sense one at a time.
    """
    pieces: list[tuple[str, str]] = []
    groups: list[list[int]] = []
    position = 0
    for found in _DIRECTIVE.finditer(text):
        pieces.append(("", text[position : found.start()].replace("\\\n", "\n")))
        position, name = found.end(), found[1] or "null"
        if name in ("if", "ifdef", "ifndef"):
            groups.append([])
        if groups and name.startswith(("if", "el", "endif")):
            groups[-1].append(len(pieces))
        pieces.append((name, found[2].replace("\\\n", " ").strip()))
        if groups and name == "endif":
            _choose_arms(pieces, groups.pop(), text[position : position + 200].lstrip()[:1])
        pieces.append(("", "\n" * found[2].count("\n")))
    return [*pieces, ("", text[position:].replace("\\\n", "\n"))]


def _choose_arms(pieces: list[tuple[str, str]], marks: list[int], following: str) -> None:
    arms = [range(start + 1, end) for start, end in pairwise(marks)]
    possible, certain = [], True
    for arm in arms:
        holds = _decide(*pieces[arm.start - 1])
        if holds is not False:
            possible.append(arm)
            if holds:
                break
            certain = False
    if len(possible) > 1 and not all(_stands_alone(pieces, arm, following) for arm in possible):
        possible = possible[:1]
    for arm in arms:
        if arm not in possible:
            for index in arm:
                pieces[index] = ("", "" if pieces[index][0] else "\n" * pieces[index][1].count("\n"))
    for index in marks:
        pieces[index] = ("", "")
    if not certain:
        for arm in possible:
            pieces[arm.start - 1] = ("", FIRST_ARM if arm is possible[0] else NEXT_ARM)
        pieces[marks[-1]] = ("", LAST_ARM_END)


def _stands_alone(pieces: list[tuple[str, str]], arm: range, following: str) -> bool:
    code = _STRING.sub("", "".join(pieces[index][1] for index in arm if not pieces[index][0]))
    balanced = code.count("(") == code.count(")") and code.count("{") == code.count("}")
    # Two heads for one function body, or two spellings of one part of an expression.
    is_head = code.rstrip().endswith(")") and following in ("{", ";", ",", ")") and not code.lstrip().startswith(".")
    is_part = re.search(r"[a-z]\w*\Z", code.rstrip()[-80:]) and following in ("<", "(", ":")
    return balanced and not (is_head or is_part)


def _decide(directive: str, condition: str) -> bool | None:
    condition = re.sub(r"[\s()]", "", condition)
    if directive == "else" or (directive.endswith("if") and condition in ("0", "1")):
        return condition != "0"
    if version := _PYTHON_3.fullmatch(condition):
        return (version[1] or version[2]) in (">=3", ">2", "==3", ">=")
    if always := _ALWAYS.fullmatch(condition):
        return directive.endswith("ndef") == bool(always[1])
    return None
