"""The items in a file, block or macro expansion, each with its attributes."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct
from tree_sitter import Node

from pincheck.bindings.rust.tokens import Place, Tokens, render, separated, spelled, tokenize
from pincheck.bindings.syntax import field, field_text, parse, parts, row, text_of
from pincheck.model.span import Span

_KNOWN_ATTRIBUTE = re.compile(
    r"py(o3|class|methods|function|module\w*|fn|proto)|new|[gs]etter|deleter|(static|class)method|classattr|args|name"
    r"|text_signature|call|cfg|doc|allow|warn|deny|expect|inline|cold|must_use|deprecated|derive|repr|non_exhaustive"
    r"|track_caller|skip|instrument|gen_stub\w*|serde\w*|strum\w*|error|default|educe|derivative"
)


class Code(Struct, frozen=True):
    """Parsed text, and where each of its rows was written."""

    root: Node
    places: Sequence[Place]

    def span(self, node: Node) -> Span:
        return Span(*self.places[min(row(node), len(self.places) - 1)])

    def tokens(self, node: Node | None) -> Tokens:
        return tokenize(text_of(node), self.places, row(node)) if node else ()

    def inside(self, invocation: Node) -> Tokens:
        """What a macro is given."""
        group = self.tokens(invocation.named_children[-1])
        return (group[0].inside or ()) if group else ()


class Attributes:
    """By the last part of their names. Those under `cfg_attr` count as present."""

    def __init__(self, written: Sequence[Tokens]) -> None:
        self.lists: dict[str, list[Tokens]] = {}
        pending = list(reversed(written))
        while pending:
            name, value = _entry(pending.pop())
            if name == "cfg_attr":
                pending += separated(value)[1:]
            else:
                self.lists.setdefault(name, []).extend(separated(value))

    def __contains__(self, name: str) -> bool:
        return name in self.lists

    def options(self, *names: str) -> dict[str, Tokens]:
        """The `key` and `key = value` items of these attributes and of `pyo3`."""
        return dict(_entry(item) for name in (*names, "pyo3") for item in self.lists.get(name, ()))

    @property
    def are_known(self) -> bool:
        """Any other may be a procedural macro, which can rewrite its item."""
        return all(map(_KNOWN_ATTRIBUTE.fullmatch, self.lists))

    @property
    def are_for_tests(self) -> bool:
        return "test" in map(spelled, self.lists.get("cfg", ()))


def code_of_file(path: str, text: str) -> Code:
    places = [(path, line + 1) for line in range(text.count("\n") + 1)]
    return Code(parse("rust", text.encode("utf-8", "replace")), places)


def code_of_tokens(tokens: Tokens) -> Code:
    text, places = render(tokens)
    # The semicolon completes an expansion that is an expression.
    return Code(parse("rust", text.encode("utf-8", "replace") + b";"), places or [("", 1)])


def attributed(code: Code, block: Node | None) -> Iterator[tuple[Node, Attributes]]:
    """The children of a block or list, other than those that only tests compile."""
    written: list[Tokens] = []
    for node in parts(block):
        if node.type == "attribute_item":
            written.append(code.tokens(next(iter(parts(node)), None)))
        elif node.type != "visibility_modifier":
            attributes, written = Attributes(written), []
            if not attributes.are_for_tests:
                yield node, attributes


def own_name(node: Node) -> str:
    return field_text(node, "name").removeprefix("r#")


def path_of(text: str) -> list[str]:
    """`a::B<C>` gives `a` and `B`."""
    return [name.strip().removeprefix("r#") for name in text.partition("<")[0].split("::") if name.strip()]


def imported(declaration: Node) -> Iterator[tuple[str, list[str]]]:
    """Each name that a `use` binds, with its path. A glob's name is `*`."""
    stack: list[tuple[list[str], Node | None]] = [([], field(declaration, "argument"))]
    while stack:
        prefix, node = stack.pop()
        if node is None:
            continue
        if node.type == "use_list":
            stack += [(prefix, child) for child in reversed(parts(node))]
        elif node.type == "scoped_use_list":
            stack.append((prefix + path_of(field_text(node, "path")), field(node, "list")))
        elif path := prefix + path_of(field_text(node, "path") if node.type == "use_as_clause" else text_of(node)):
            name = field_text(node, "alias") or path[-1]
            if path[-1] in ("*", "self") and len(path) > 1:
                path = path[:-1]
            yield path[-1] if name == "self" else name, path


def _entry(tokens: Tokens) -> tuple[str, Tokens]:
    for index, token in enumerate(tokens):
        if index and (token.text == "=" or token.inside is not None):
            return tokens[index - 1].text, tokens[index + 1 :] if token.inside is None else token.inside
    return tokens[-1].text if tokens else "", ()
