"""Cython's parser, kept from evaluating `DEF` and `IF` and from opening other files."""

import re
import warnings
from collections.abc import Iterator
from functools import cache
from io import StringIO
from typing import Any

from pincheck.model import process
from pincheck.model.limits import NESTING_DEPTH
from pincheck.python.folding import extents

MOST_STATEMENTS = 5000
INCLUDE, CONSTANT = "__pincheck_include__", "__pincheck_constant__"

_BRANCH = re.compile(r"([ \t]*)(?:IF|ELIF|ELSE)\b[^#]*:\s*(?:#.*)?$")
_STATEMENT = re.compile(r"^([ \t]*)(?:include[ \t]+(?=['\"])|(DEF)[ \t]+)", re.M)
_LONG_STRING = r"(\"{3}|'{3})(?:\\.|[^\\])*?(?:\1|\Z)"
_NOT_CODE = _LONG_STRING + r"|\"(?:[^\"\\\n]|\\.)*\"|'(?:[^'\\\n]|\\.)*'|#[^\n]*"
# A decorator is stepped over, so that it stays with its definition.
_TOP_LEVEL = re.compile(
    _NOT_CODE + r"|^@[^\n]*\n|(?P<boundary>\n)(?=@|(?!else|elif|except|finally)[A-Za-z_])", re.M | re.S
)
_NESTING = re.compile(
    _NOT_CODE + r"|\\\n|(?P<mark>[-+~*&<(){}\[\],]|\b(?:not|or|and|else|lambda|await)\b|\n[ \t]*)", re.S
)
_BRACKET_WEIGHT = 5
_FUNCTION = rb"(?:async +def|c?p?def)(?![^(\n]*\b(?:class|cppclass|enum|extern|struct|union)\b) [\w .*&]+\("
_HEADER_END = re.compile(rb"(\)[^\n#:'\"]*:) *(?:#[^\n]*)?\n")
_FIRST_IDEOGRAPH = "\u3000"


def parse(text: str, is_pxd: bool) -> Iterator[Any]:
    """The module's body. If that does not parse: None, and then each top-level statement that does."""
    text = _STATEMENT.sub(lambda found: found[1] + (CONSTANT if found[2] else f"{INCLUDE} = "), _both_arms(text))
    body = _parse(bare, is_pxd, 1) if (bare := _without_bodies(text)) != text else None
    body = _parse(text, is_pxd, 1) if body is None else body
    yield body
    starts = [found.end() for found in _TOP_LEVEL.finditer(text) if found["boundary"]] if body is None else []
    line = 1
    for start, end in zip([0, *starts], [*starts, len(text)], strict=True) if 0 < len(starts) < MOST_STATEMENTS else ():
        yield _parse(text[start:end], is_pxd, line)
        line += text.count("\n", start, end)


def _without_bodies(text: str) -> str:
    """With the same lines. Bodies are most of a file, and define nothing."""
    data, kept, at = text.encode(errors="replace"), list[bytes](), 0
    for start, end in extents(data, _FUNCTION):
        header = _HEADER_END.search(data, start, end)
        if header and data.count(b"(", start, header.end()) + 1 == data.count(b")", start, header.end()):
            kept += data[at : header.end(1)], b" pass", b"\n" * data.count(b"\n", header.end(1), end)
            at = end
    return b"".join([*kept, data[at:]]).decode()


@cache
def _narrow_lexicon() -> None:
    """Cython's table of letters takes 0.3 s and 180 MB, nearly all for East Asian scripts.

    Without those, a statement that has a name in one does not parse, which leaves its module's other names in doubt.
    """
    from Cython.Compiler import Lexicon

    for name in ("unicode_start_ch_range", "unicode_continuation_ch_range"):
        ranges = getattr(Lexicon, name, "")
        setattr(Lexicon, name, "".join(pair for pair in re.findall("..", ranges) if pair[1] < _FIRST_IDEOGRAPH))


def _is_too_deep(text: str) -> bool:
    """The parser recurses in C for brackets, blocks and some operators, and would overflow the stack."""
    outer: list[int] = []
    depth = 0
    for found in _NESTING.finditer(text):
        mark = found["mark"]
        if not mark:
            continue
        if mark in "([{":
            depth += _BRACKET_WEIGHT
            outer.append(depth)
        elif mark in ")]}":
            depth = outer.pop() - _BRACKET_WEIGHT if outer else 0
        elif mark == ",":
            depth = outer[-1] if outer else depth
        elif mark[0] == "\n":
            depth = depth if outer else len(mark)
        else:
            depth += 1
            if outer and mark == "lambda":
                # The commas between its parameters do not end it.
                outer[-1] += 1
        if depth > NESTING_DEPTH * _BRACKET_WEIGHT:
            return True
    return False


def _parse(text: str, is_pxd: bool, line: int) -> Any:
    if _is_too_deep(text):
        return None
    from Cython.Compiler import Errors, Parsing, Scanning, TreeFragment

    if process.is_ours:
        _narrow_lexicon()
    cython: Any = (Errors, Parsing, Scanning, TreeFragment)
    errors, parsing, scanning, fragments = cython
    for language_level in (3, 2):
        errors.init_thread()
        try:
            with errors.local_errors(ignore=True), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                context = fragments.StringParseContext("module", cpp=True)
                context.future_directives.clear()
                context.set_language_level(language_level)
                source = scanning.StringSourceDescriptor("module", text)
                scope = context.find_module("module")
                scanner = scanning.PyrexScanner(
                    StringIO(text), source, None, scope, context, "UTF-8", False, (source, line, 0)
                )
                scanner.compile_time_eval = False
                return parsing.p_module(scanner, is_pxd, "module").body
        # The parser is not made for broken input, and fails on it in many ways.
        except Exception:
            continue
    return None


def _both_arms(text: str) -> str:
    """With the body of each `IF`, `ELIF` and `ELSE` in the place of its header."""
    lines = []
    # For each open arm: the indent of its header, and that of its body once that is seen.
    arms: list[list[int]] = []
    for line in text.replace("\r\n", "\n").replace("\r", "\n").split("\n"):
        code = line.lstrip(" \t")
        indent = len(line) - len(code)
        if code and not code.startswith("#"):
            while arms and indent <= arms[-1][0]:
                arms.pop()
            if arms and len(arms[-1]) == 1:
                arms[-1].append(indent)
            is_branch = _BRANCH.match(line)
            line = "" if is_branch else line[min(indent, sum(body - header for header, body in arms)) :]
            arms += [[indent]] if is_branch else []
        lines.append(line)
    return "\n".join(lines) + "\n"
