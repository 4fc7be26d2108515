"""tree-sitter's grammars, loaded on first use, and small walks over their nodes."""

from collections.abc import Container, Iterator
from functools import cache
from importlib import import_module
from time import thread_time

from tree_sitter import Language, Node, Parser

BASE_SECONDS, SECONDS_PER_BYTE = 1, 1e-5
_SHORT, _CHUNK = 8192, 65536


@cache
def _parser(grammar: str) -> Parser:
    return Parser(Language(import_module(f"tree_sitter_{grammar}").language()))


def parse(grammar: str, source: bytes) -> Node:
    """Recovering from errors can take time that grows with the cube of the length. Such text is one error."""
    parser = _parser(grammar)
    if len(source) < _SHORT:
        return parser.parse(source).root_node
    deadline = thread_time() + BASE_SECONDS + SECONDS_PER_BYTE * len(source)
    try:
        trial = parser.parse(
            lambda start, _: source[start : start + _CHUNK], progress_callback=lambda *_: thread_time() > deadline
        )
    except ValueError:
        parser.reset()
        return parser.parse(b")").root_node
    # Nodes give their text quickly only if the tree was made from bytes. This reuses the trial's work.
    return parser.parse(source, trial).root_node


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode("utf-8", "replace") if node else ""


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def field_text(node: Node | None, name: str) -> str:
    """A field's text on one line."""
    return " ".join(text_of(field(node, name)).split())


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.type.endswith("comment")] if node else []


def row(node: Node) -> int:
    return node.start_point[0]


def walk(root: Node, leaves: Container[str] = ()) -> Iterator[Node]:
    """Named nodes in source order. Those whose type is in `leaves` are given, and not entered."""
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        if node.type not in leaves:
            stack.extend(reversed(node.named_children))
