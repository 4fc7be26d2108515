"""One Python file: its text, its outline, and its functions on demand."""

import io
import re
import tokenize
from bisect import bisect_right
from functools import cache
from itertools import accumulate

import msgspec
from tree_sitter import Node as Syntax

from pincheck import cache as disk
from pincheck.model.errors import NoVerdictError
from pincheck.model.memo import once
from pincheck.model.span import Span
from pincheck.model.text import decode, encoding_of
from pincheck.python.expressions import lower, lower_formals, lower_optional, parts
from pincheck.python.folding import folded
from pincheck.python.nodes import Block, ClassDef, Expression, FunctionDef, Header, Node, Outline
from pincheck.python.parsing import first_error, parse, parse_part
from pincheck.python.statements import Lowering
from pincheck.python.walk import statements_in

MOST_WITH_SYNTAX = 2_000_000
"""The bytes of source whose syntax trees are kept at a time. The oldest go first."""
_MOST_TREES = 500
_CACHED_FROM = 4_000
"""Below this many bytes, parsing is as quick as reading the cache."""
_with_syntax: dict["PythonFile", int] = {}


def source_encoding(data: bytes) -> str:
    """As Python reads it, except that UTF-16, which some editors write, is read too."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return encoding_of(data)
    return tokenize.detect_encoding(io.BytesIO(data).readline)[0]


@cache
def _outlines() -> msgspec.msgpack.Decoder[Outline]:
    return msgspec.msgpack.Decoder(Outline)


class PythonFile:
    def __init__(self, path: str, content: bytes, *, is_skimmed: bool = False) -> None:
        """In a file that `is_skimmed`, few functions are looked into, and a syntax error inside one does not count."""
        self.path, self._is_skimmed = path, is_skimmed
        self.is_stub = path.endswith(".pyi")
        self._places: list[int] = []
        if path.endswith(".ipynb"):
            from pincheck.python.notebook import code_of

            text, self._places = code_of(path, decode(content))
        else:
            try:
                text = content.decode(source_encoding(content), "replace")
            except SyntaxError as error:
                if "unknown encoding" in str(error):
                    raise NoVerdictError(f"{path} cannot be read: {error}. Mend its coding line.") from None
                text = decode(content)
        data = text.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace")
        self.data = content if data == content else data  # Most files are then held once.
        self._lowering = Lowering(self.data)
        self.counts: dict[bytes, int] = {}
        self._headers: dict[int, Header] = {}
        self._bodies: dict[int, Block] = {}

    @once
    def outline(self) -> Outline:
        if len(self.data) < _CACHED_FROM:
            return self._parse()
        key = f"{disk.digest(self.data)} {self._is_skimmed}"
        if (stored := disk.load("outline", key)) is not None:
            return _outlines().decode(stored)
        outline = self._parse()
        disk.store("outline", key, msgspec.msgpack.encode(outline))
        return outline

    def _parse(self) -> Outline:
        data = self.data
        if self._is_skimmed and not (root := parse(folded(data)).root_node).has_error:
            return Outline(Lowering(data).block(root), None)
        root = parse(data).root_node
        _with_syntax[self] = len(data)
        while sum(_with_syntax.values()) > max(MOST_WITH_SYNTAX, len(data)) or len(_with_syntax) > _MOST_TREES:
            next(iter(_with_syntax)).drop_syntax()
        return Outline(self._lowering.block(root), first_error(root))

    def header(self, function: FunctionDef) -> Header:
        if function.start not in self._headers:
            node, data = self._syntax(function), self.data
            formals = lower_formals(node.child_by_field_name("parameters"), data)
            body = node.child_by_field_name("body")
            returns = lower_optional(node, "return_type", data)
            self._headers[function.start] = Header(formals, returns, body.start_byte if body else function.end)
        return self._headers[function.start]

    def body(self, function: FunctionDef) -> Block:
        if function.start not in self._bodies:
            self._bodies[function.start] = self._lowering.block(self._syntax(function).child_by_field_name("body"))
            self.header(function)
            del self._lowering.functions[function.start]
        return self._bodies[function.start]

    def lower_all(self) -> None:
        """Lower every function now, which lets the syntax tree go."""
        pending = [self.outline.statements]
        while pending:
            for statement in statements_in(pending.pop()):
                if isinstance(statement, FunctionDef):
                    pending.append(self.body(statement))
                elif isinstance(statement, ClassDef):
                    pending.append(statement.body)
        self.drop_syntax()

    def drop_syntax(self) -> None:
        """A syntax tree is large. A function that is asked for later is parsed again by itself."""
        self._lowering.functions.clear()
        _with_syntax.pop(self, None)

    def drop_bodies(self) -> None:
        """They take fifteen times the memory of their text."""
        self._bodies.clear()

    def _syntax(self, function: FunctionDef) -> Syntax:
        if function.start not in self._lowering.functions:
            line = self.data.rfind(b"\n", 0, function.start) + 1
            root = parse_part(self.data, line, function.end)
            found = (node for node in root.named_children if node.type == "function_definition")
            self._lowering.functions[function.start] = next(found, root)
        return self._lowering.functions[function.start]

    def quoted(self, node: Node) -> Expression | None:
        """The expression inside a string, as annotations hold them."""
        text = self.data[node.start : node.end]
        quotes = len(text) - len(text.lstrip(b"\"'"))
        if not quotes or 2 * quotes >= len(text):
            return None
        root = parse_part(self.data, node.start + quotes, node.end - quotes)
        statements = parts(root)
        if root.has_error or len(statements) != 1 or statements[0].type != "expression_statement":
            return None
        return lower(parts(statements[0])[0], self.data)

    def text(self, node: Node) -> str:
        return self.data[node.start : node.end].decode()

    def count(self, pattern: bytes) -> int:
        if pattern not in self.counts:
            self.counts[pattern] = len(re.findall(pattern, self.data))
        return self.counts[pattern]

    def mentions(self, word: str, start: int = 0, end: int | None = None) -> bool:
        needle, data = word.encode(), self.data
        at = data.find(needle, start, end)
        while at >= 0:
            if not (_in_word(data[at - 1 : at]) or _in_word(data[at + len(needle) : at + len(needle) + 1])):
                return True
            at = data.find(needle, at + 1, end)
        return False

    @once
    def postpones_annotations(self) -> bool:
        return b"import annotations" in self.data

    @once
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.data.split(b"\n"))]

    def _position(self, offset: int) -> tuple[int, int]:
        row = bisect_right(self._line_starts, offset) - 1
        column = len(self.data[self._line_starts[row] : offset].decode(errors="replace")) + 1
        return self._places[row] if self._places else row + 1, column

    def span(self, start: int, end: int) -> Span:
        return Span(self.path, *self._position(start), *self._position(end))

    def lines(self, start: int, end: int) -> tuple[str, ...]:
        """The whole lines that hold a range."""
        last = self.data.find(b"\n", end)
        return tuple(self.data[self.data.rfind(b"\n", 0, start) + 1 : last if last >= 0 else None].decode().split("\n"))


def _in_word(character: bytes) -> bool:
    return character.isalnum() or character == b"_"
