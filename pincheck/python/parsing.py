"""tree-sitter's parser, helped over the valid syntax that its grammar lacks. Offsets stay as they are."""

import re
from collections.abc import Iterator

from tree_sitter import Node as Syntax
from tree_sitter import Parser, Tree

from pincheck.python.expressions import LANGUAGE

_PARSER = Parser(LANGUAGE)
_LAZY_IMPORT = re.compile(rb"^([ \t]*)lazy (import|from)\b", re.MULTILINE)
_STARRED_NAME = re.compile(rb"(?<=, )\*\((\w+)\)")


def parse(data: bytes) -> Tree:
    data = _LAZY_IMPORT.sub(rb"\1\2     ", data) if b"lazy " in data else data
    tree = _PARSER.parse(data)
    if tree.root_node.has_error and (mended := _without_bare_stars(data, tree.root_node)) != data:
        other = _PARSER.parse(mended)
        return other if first_error(other.root_node) is None else tree
    return tree


def parse_part(data: bytes, start: int, end: int) -> Syntax:
    """Parse a slice, with offsets as in the whole file."""
    tree = parse(data[start:end])
    return tree.root_node_with_offset(start, (0, 0)) or tree.root_node


def first_error(root: Syntax) -> int | None:
    return next((node.start_byte for node in _errors(root)), None)


def _errors(root: Syntax) -> Iterator[Syntax]:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            yield node
        # The grammar lacks defaults of type parameters, which change no call.
        pending += [child for child in reversed(node.children) if child.has_error and child.type != "type_parameter"]


def _without_bare_stars(data: bytes, root: Syntax) -> bytes:
    """In a tuple with no brackets, the grammar takes a star only before a name. Another unary operator stands in."""
    text = bytearray(data)
    for error in _errors(root):
        for token in (error.prev_sibling, *error.children):
            if token and token.type == "*":
                target = _STARRED_NAME.match(data, token.start_byte)
                stand_in = b"* %b " % target[1] if target else b"~"
                text[token.start_byte : token.start_byte + len(stand_in)] = stand_in
    return bytes(text)
