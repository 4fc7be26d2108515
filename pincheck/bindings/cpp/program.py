"""The C and C++ files of a tree, each read only when a name is looked for in it."""

import hashlib
import posixpath
import re
from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import tee
from typing import Any

from tree_sitter import Node

from pincheck.bindings.cpp.conditions import live_pieces, without_comments
from pincheck.bindings.cpp.entities import Outline, read_outline
from pincheck.bindings.cpp.macros import Macro, defined_macros
from pincheck.bindings.cpp.prepare import is_overridable, prepare
from pincheck.bindings.files import Files, beside, is_aside, nearest_first, stem, suggests_bindings
from pincheck.bindings.stored import remember
from pincheck.bindings.syntax import field, parse, parts, row

# How many includes deep, and in how many files, each kind of search gives up.
MACRO_REACH = 3, 80
DECLARATION_REACH = 8, 400
MOST_SEARCHED_FOR_A_BODY = 600

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', re.M)
_TYPE_NAME = re.compile(
    r"(?:struct|class|union|enum|using|namespace)\s+(?:[\w:]+(?:\s+|::))?(\w+)\s*(?:final\s*)?(?:[{=<]|:(?!:))"
    r"|using\s+(?!namespace)[\w:]+::(\w+)\s*;|typedef[^;{]{1,300}?(\w+)\s*;|\}\s*(\w+)\s*;"
)


class Source:
    def __init__(self, program: "Program", path: str) -> None:
        self.program, self.path = program, path
        self.text = program.files.text(path)
        # What the names that were looked up from this file turned out to mean.
        self.searched: dict[Hashable, Any] = {}
        self._bodies: dict[int, tuple[Node, int] | None] = {}

    @cached_property
    def includes(self) -> list[str]:
        files, found = self.program.files, []
        for written in _INCLUDE.findall(self.text):
            local = beside(self.path, written)
            tail = posixpath.normpath(written).lstrip("./")
            found += [local] if local in files else nearest_first(files.ending_in(tail), self.path)[:1]
        return found

    @cached_property
    def type_names(self) -> set[str]:
        """A superset of the types that it declares, found without parsing."""
        return {name for groups in _TYPE_NAME.findall(self.text) for name in groups}

    @cached_property
    def pieces(self) -> list[tuple[str, str]]:
        return live_pieces(without_comments(self.text))

    @cached_property
    def macros(self) -> dict[str, Macro]:
        if "define" not in self.text:
            return {}
        return {name: macro for name, macro in defined_macros(self.pieces).items() if is_overridable(name)}

    @cached_property
    def code(self) -> bytes:
        included: dict[str, Macro] = {}
        for source in reversed(list(self.program.reached(self, MACRO_REACH))[1:]):
            included |= source.macros
        return prepare(self.pieces, included).encode("utf-8", "replace")

    @property
    def grammar(self) -> str:
        # C may use `new` and `class` as names.
        return "c" if self.path.endswith(".c") else "cpp"

    @cached_property
    def outline(self) -> Outline:
        key = hashlib.sha256(self.code).hexdigest() + self.grammar
        return remember("c-outline", key, Outline, lambda: read_outline(self.code, self.grammar))

    def parse_body(self, extent: tuple[int, int, int], is_function: bool) -> tuple[Node, int] | None:
        """A body or initialiser, and what to add to its rows to get lines of the file."""
        start, end, line = extent
        if start not in self._bodies:
            text = self.code[start:end]
            root = parse(self.grammar, b"void f()" + text if is_function else b"T v = " + text + b";")
            first = next(iter(parts(root)), None)
            node = field(first, "body") if is_function else field(field(first, "declarator"), "value")
            whole = node is not None and node.end_byte - node.start_byte == len(text)
            self._bodies[start] = (node, line - row(node)) if node and whole else None
        return self._bodies[start]


class Program:
    def __init__(self, files: Files) -> None:
        self.files = files
        self._sources: dict[str, Source] = {}
        self._searches: dict[tuple[str, str, bool], Iterator[Source]] = {}

    def source(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = Source(self, path)
        return self._sources[path]

    def reached(self, root: Source, reach: tuple[int, int] = DECLARATION_REACH) -> Iterator[Source]:
        """A file and what it includes, nearest first. Each level is fetched only if the search gets that far."""
        level, seen = [root.path], {root.path}
        for _ in range(reach[0] + 1):
            self.files.prefetch(level)
            sources = [self.source(path) for path in level]
            yield from sources
            fresh = dict.fromkeys(path for source in sources for path in source.includes if path not in seen)
            level = list(fresh)[: max(0, reach[1] - len(seen))]
            seen.update(level)

    def holders(self, root: Source, name: str, is_type: bool) -> Iterator[Source]:
        """The files that `root` reaches and that may declare the name. No file is searched for it twice."""

        def search() -> Iterator[Source]:
            use = re.compile(rf"{re.escape(name)}\s*[(<=;\[{{]")
            for source in self.reached(root):
                if name in source.text and (name in source.type_names if is_type else use.search(source.text)):
                    yield source

        key = root.path, name, is_type
        self._searches[key], found = tee(self._searches.get(key) or search())
        return found

    def implementations(self, header: str, name: str) -> Iterator[Source]:
        """The other files that may define a function or variable that `header` declares, likeliest first."""
        words = {word for word in name.lower().split("_") if len(word) > 2} | {name.lower().partition("_")[2]}
        paths = nearest_first(self.files.c_sources, header)
        twins = [path for path in paths if stem(path) == stem(header)][:4]
        folder = posixpath.dirname(header)

        def rank(path: str) -> tuple[bool, bool, bool]:
            is_near = posixpath.dirname(path) == folder
            likely = is_near or suggests_bindings(path)
            return is_aside(path) and not is_near, not likely, stem(path).lower().strip("_") not in words

        others = sorted((path for path in paths if path not in twins), key=rank)[:MOST_SEARCHED_FOR_A_BODY]
        call = re.compile(rf"{re.escape(name)}\s*[(<=\[]")
        for batch in (twins, others):
            for path in self.files.in_batches(batch):
                if name in self.files.text(path) and call.search(self.files.text(path)):
                    yield self.source(path)
